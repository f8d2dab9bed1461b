// SPDX-License-Identifier: GPL-2.0-or-later
// Ages a tally by forgetting one sample in eight. Sums then decay as if they were multiplied by
// 7/8, but what has lost its last sample is gone, so a tally never holds much more than the samples
// of eight rounds of fading.
#pragma once

#include "analysis/profile/tally.h"

// A tally with the frames that it numbers.
struct faded_tally {
	struct tally tally;
	struct frame_table frames;
};

// Copies what is remembered of `tally` and its `frames`, under new numbers. Names are copied to
// `names`. `*draws` is the state of the dice that round fractions of a sample.
struct faded_tally tally_fade(const struct tally *tally, const struct frame_table *frames,
			      struct interner *names, u64 *draws);
