// SPDX-License-Identifier: GPL-2.0-or-later
// Judges the names and stacks of a tally as it goes into a profile, for the session's health.
#pragma once

#include "analysis/profile/frame_sites.h"
#include "model/stack_reach.h"

// What is known of a stack from its root to some frame.
struct outer_stack {
	// The named frame at which it is cut, if it is.
	u32 end : 30;
	// An enum stack_reach.
	u32 reach : 2;
};

struct checkup {
	struct session *session;
	const struct frame_sites *frames;
	bool judges_names;
	bool judges_stacks;
	// By named frame: the reach that it gives, plus one, as the outermost and as an inner
	// frame, and the stacks that are cut at it.
	u8 (*reaches)[2];
	struct map cut_stacks;
};

void checkup_begin(struct checkup *checkup, struct session *session,
		   const struct profile_settings *settings, const struct frame_sites *frames);
struct outer_stack checkup_extend(struct checkup *checkup, struct outer_stack outer,
				  const struct named_frame *frame);
void checkup_add(struct checkup *checkup, const struct named_frame *sampled,
		 struct outer_stack stack, u64 samples);
void checkup_end(struct checkup *checkup);

// Reads the session for nothing but its health: about one sample in `thinning`.
struct error *checkup_run(struct session *session, u32 thinning) MUST_CHECK;
