// SPDX-License-Identifier: GPL-2.0-or-later
// Tells a stack that reaches the start of its thread from one that was cut short. It goes by the
// frames alone, so it serves every way of recording them.
#pragma once

#include "model/frame.h"

// Of the outer part of a stack. The zero value is that of no frames.
enum stack_reach {
	// No user frames so far, which is all that a kernel thread has.
	REACH_KERNEL,
	// Only addresses in no mapping, which is what a broken chain of frame pointers leads to.
	REACH_NOWHERE,
	REACH_CUT,
	REACH_WHOLE,
};

// The reach of `outer` with `frame` called from it.
enum stack_reach stack_reach_extend(enum stack_reach outer, const struct frame *frame,
				    enum arch arch);

static inline bool stack_reach_is_cut(enum stack_reach reach)
{
	return reach == REACH_NOWHERE || reach == REACH_CUT;
}
