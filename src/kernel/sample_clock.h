// SPDX-License-Identifier: GPL-2.0-or-later
// Relates the times in the kernel's records to the wall clock.
#pragma once

#include <linux/perf_event.h>

#include "base/types.h"

// Finds what to add to the times of an event with this attr to get CLOCK_REALTIME, as of now.
// Returns false if that cannot be measured.
bool sample_clock_offset(const struct perf_event_attr *attr, u64 *offset);
