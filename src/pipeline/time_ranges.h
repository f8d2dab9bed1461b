// SPDX-License-Identifier: GPL-2.0-or-later
// The argument of --time.
#pragma once

#include "base/container/vector.h"
#include "base/error.h"

// In nanoseconds; both ends are included.
struct time_range {
	u64 first;
	u64 last;
};

struct time_ranges {
	VECTOR_OF(struct time_range);
};

// Takes "START,STOP" in seconds, with either left out, and several of those with blanks between;
// or shares of `whole`, such as "10%/2" (the second tenth) or "0%-10%", with commas between.
// `whole` is all zeroes if the recording does not give it. With `from_start`, seconds count from
// its start.
struct error *time_ranges_parse(struct time_ranges *ranges, const char *string,
				struct time_range whole, bool from_start) MUST_CHECK;
