// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/jit_timeline.h"

#include <sys/mman.h>

#define REREAD_INTERVAL_NS (10 * NSEC_PER_MSEC)

void jit_timeline_add(struct jit_timeline *timeline, struct module *module,
		      const struct jitdump_mapping *mapping)
{
	if (!module_add_jitdump(module, mapping))
		return;
	vector_push(
		&timeline->tracks,
		(struct jit_track){ .module = module,
				    .reread_time = module_jit_is_live(module) ? 0 : UINT64_MAX });
	timeline->next_time = 0;
}

// NULL once it has ended, or its pid has passed to another.
static struct process *process_of(const struct task_table *tasks, const struct module *module)
{
	const struct thread *leader = task_table_find(tasks, module->identity.pid);

	if (!leader || leader->process->born_at != module->identity.born_at ||
	    (leader->exit_number && leader->process->references == 1))
		return NULL;
	return leader->process;
}

static void apply(struct task_table *tasks, struct process *process, struct module *module,
		  const struct jit_change *change)
{
	const struct mapping mapping = { .start = change->start,
					 .end = change->end,
					 .bias = change->start - change->offset,
					 .module = module,
					 .protection = PROT_READ | PROT_EXEC };

	address_space_map(&process->replaced_code, &mapping);
	task_table_touch(tasks, process);
}

// Returns when the track is next due, or UINT64_MAX for never.
static u64 advance_track(struct jit_track *track, struct task_table *tasks, u64 time)
{
	struct process *process = process_of(tasks, track->module);
	struct jit_change change;

	if (!process)
		return UINT64_MAX;
	if (time >= track->reread_time) {
		module_reread_jitdump(track->module);
		track->reread_time = time + REREAD_INTERVAL_NS;
	}
	for (; module_jit_change(track->module, track->next_change, &change);
	     track->next_change++) {
		if (change.time > time)
			return MIN(change.time, track->reread_time);
		apply(tasks, process, track->module, &change);
	}
	return track->reread_time;
}

void jit_timeline_advance(struct jit_timeline *timeline, struct task_table *tasks, u64 time)
{
	size_t kept = 0;

	timeline->next_time = UINT64_MAX;
	vector_for_each(track, &timeline->tracks) {
		if (time >= track->next_time)
			track->next_time = advance_track(track, tasks, time);
		timeline->next_time = MIN(timeline->next_time, track->next_time);
		if (track->next_time != UINT64_MAX)
			timeline->tracks.items[kept++] = *track;
	}
	timeline->tracks.count = kept;
}

void jit_timeline_deinit(struct jit_timeline *timeline)
{
	vector_deinit(&timeline->tracks);
}
