// SPDX-License-Identifier: GPL-2.0-or-later
// Rewrites a sample that has registers and a copy of the stack as an ordinary callchain sample.
#pragma once

#include "base/text.h"
#include "model/resolver.h"

static inline bool attr_copies_stacks(const struct perf_event_attr *attr)
{
	const u64 fields = PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

	return (attr->sample_type & fields) == fields;
}

// Makes an attr that copies stacks describe the rewritten samples. See attr_is_unwound().
void attr_mark_unwound(struct perf_event_attr *attr);

// Appends PERF_CONTEXT_USER and the user frames as the kernel lists them: the program counter,
// then return addresses. A sample without user registers adds nothing.
void unwound_chain_append(struct text *out, struct resolver *resolver, const struct task *task,
			  const struct perf_event_attr *attr, const struct sample *sample);

// Appends the rewritten record. `record` is a sample in the host's byte order whose event copies
// stacks, and `sample` is what it decodes to.
void unwound_sample_append(struct text *out, struct resolver *resolver, const struct task *task,
			   const struct record *record, const struct sample *sample);

// Appends the same record without the part of its stack copy that the kernel left empty.
void trimmed_sample_append(struct text *out, const struct record *record,
			   const struct sample *sample);
