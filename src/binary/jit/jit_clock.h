// SPDX-License-Identifier: GPL-2.0-or-later
// Relates the times in a jitdump file to those of the samples. The file has CLOCK_MONOTONIC or the
// processor's counter; samples by default have the scheduler's clock, which is neither.
#pragma once

#include <linux/perf_event.h>

#include "binary/jit/jitdump.h"

// One instant, by each of the three.
struct clock_reading {
	u64 monotonic;
	u64 counter;
	u64 sample_time;
};

// Readings in ascending order. A zeroed one is empty, and relates nothing.
struct jit_clock {
	VECTOR_OF(struct clock_reading);
};

// From a RECORD_TIME_CONV: a sample's time is zero + (counter * multiplier >> shift).
struct counter_scale {
	u64 shift;
	u64 multiplier;
	u64 zero;
};

// What a recording tells of its clock, and of when a runtime began its file.
struct clock_evidence {
	const struct perf_event_attr *attr;
	// Zeroed if the recording has none.
	struct counter_scale counter_scale;
	// When the runtime mapped the file; 0 if that was before the recording.
	u64 mapped_at;
};

// Adds a reading of this machine's clocks for samples of `attr`, if that can be had. It may wait a
// few milliseconds, so that the two latest give a rate.
void jit_clock_read(struct jit_clock *clock, const struct perf_event_attr *attr);
// For a recording with no readings of its own: fills an empty clock from the evidence and, if
// `is_local`, from this machine.
void jit_clock_infer(struct jit_clock *clock, const struct jitdump *dump,
		     const struct clock_evidence *evidence, bool is_local);
// Moves an inferred clock so that the file begins when it was mapped, unless it about does.
void jit_clock_align(struct jit_clock *clock, const struct jitdump *dump,
		     const struct clock_evidence *evidence);

bool jit_clock_relates(const struct jit_clock *clock, const struct jitdump *dump);
// The sample time for a time of the dump, which the clock must relate.
u64 jit_clock_convert(const struct jit_clock *clock, const struct jitdump *dump, u64 time);
