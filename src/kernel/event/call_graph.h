// SPDX-License-Identifier: GPL-2.0-or-later
// How a sample's stack is captured.
#pragma once

#include "base/error.h"

#define CALL_GRAPH_DEFAULT_STACK_SIZE 8192

enum call_graph_mode { CALL_GRAPH_NONE, CALL_GRAPH_FP, CALL_GRAPH_DWARF, CALL_GRAPH_LBR };

struct call_graph {
	enum call_graph_mode mode;
	// The bytes of user stack that CALL_GRAPH_DWARF copies; 0 for the default.
	u32 stack_size;
	// The frames that the kernel walks; 0 for its own limit.
	u16 max_stack;
};

// "fp[,FRAMES]", "dwarf[,SIZE]" or "lbr".
struct error *call_graph_parse(struct call_graph *call_graph, const char *string) MUST_CHECK;
// Checks a stack copy's size, and rounds it up to what the kernel accepts.
struct error *call_graph_round_stack_size(u64 wanted, u32 *size) MUST_CHECK;
