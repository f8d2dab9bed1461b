// SPDX-License-Identifier: GPL-2.0-or-later
// How a table's events are named above it.
#pragma once

#include "analysis/profile/profile.h"

// "cycles", or "anon group { cycles, instructions }".
void summary_format_events(const struct profile *profile, const struct profile_table *table,
			   struct text *out);
// "Samples: 12K of event 'cycles'"
void summary_format_samples(const struct profile *profile, const struct profile_table *table,
			    u64 samples, struct text *out);
