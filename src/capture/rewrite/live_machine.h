// SPDX-License-Identifier: GPL-2.0-or-later
// The model that readers build from a recording, kept up while it is being made.
#pragma once

#include <sys/utsname.h>

#include "capture/keep/binaries.h"
#include "model/machine.h"
#include "model/resolver.h"

struct live_machine {
	struct utsname host;
	struct machine machine;
	struct resolver resolver;
	// Its own, as the file may be meant to have no build ids.
	struct binary_catalog binaries;
	// What the records that it reads are said to be part of.
	struct chunk chunk;
};

void live_machine_init(struct live_machine *live);
void live_machine_deinit(struct live_machine *live);

// Whether the record changes a task or its code.
bool live_machine_needs(const struct perf_event_header *header);
// To be called as soon as such a record is seen, since it opens a mapped binary while that still
// exists. Appends the copy that is to be applied when its time comes.
void live_machine_prepare(struct live_machine *live, const struct perf_event_header *header,
			  struct text *copy);
void live_machine_apply(struct live_machine *live, const struct record *record);
// Follows generated code up to the time of the record that is next.
void live_machine_advance(struct live_machine *live, u64 time);

// A record from the kernel, as the decoders take it.
struct record live_machine_view(struct live_machine *live, const struct recorded_event *event,
				const struct perf_event_header *header);

// Valid until the next record is applied.
static inline const struct task *live_machine_task(struct live_machine *live, s32 pid, s32 tid)
{
	return task_table_version(&live->machine.tasks, pid, tid);
}
