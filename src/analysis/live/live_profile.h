// SPDX-License-Identifier: GPL-2.0-or-later
// The recent past of a live session. Samples are tallied as for any profile; each refresh makes an
// ordinary profile of the tallies, and then lets them fade.
#pragma once

#include "analysis/profile/profile.h"

// All that arrived in some stretch of time, whether or not it is shown.
struct arrivals {
	u64 nanoseconds;
	u64 samples;
	u64 kernel_samples;
	// Their addresses have no skid.
	u64 exact_samples;
	// For want of room in the kernel's buffers, and in perch's own.
	u64 lost;
	u64 dropped;
};

// These may be changed during a tick.
struct live_choices {
	// Each refresh shows only the samples since the last.
	bool zeroes;
	bool hides_kernel;
	bool hides_user;
};

// Set the first five members, and zero the rest.
struct live_profile {
	struct session *session;
	const struct profile_settings *settings;
	struct live_choices choices;
	// As a consumer's.
	struct error *(*tick)(void *context);
	void *context;

	// No samples are taken meanwhile, so the history stays as it is.
	bool is_paused;

	// As of the last refresh.
	struct profile profile;
	struct arrivals in_all;
	struct arrivals lately;

	struct arrivals counted;
	u64 start_time;
	struct tally *tallies;
	// What the history was gathered under.
	struct live_choices past_choices;
	// The threads' names that `profile` points to.
	struct interner shown_names;
	u64 draws;
};

// Runs the session's pipeline.
struct error *live_profile_run(struct live_profile *live) MUST_CHECK;
// During a tick, or after the run: replaces `profile`.
void live_profile_refresh(struct live_profile *live);
void live_profile_deinit(struct live_profile *live);
