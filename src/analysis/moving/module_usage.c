// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/moving/module_usage.h"

// A branch may cross between a program and the kernel, and does not say which end is which.
static void note_branch_end(struct resolver *resolver, const struct task *task, u64 address)
{
	resolver_frame(resolver, task, PERF_RECORD_MISC_USER, address);
	resolver_frame(resolver, task, PERF_RECORD_MISC_KERNEL, address);
}

struct error *module_usage_note(void *context, struct worker *worker, struct batch *batch)
{
	struct resolver *resolver = &worker->resolver;

	vector_for_each(item, &batch->items) {
		struct sample sample;

		if (item->record.type != PERF_RECORD_SAMPLE || !item->record.event)
			continue;
		batch_prefetch(batch, item);
		TRY(item_decode(item, &sample));
		resolver_frame(resolver, item->task, sample.cpumode, sample.ip);
		resolver_stack(resolver, item->task, &item->record.event->attr, &sample,
			       STACK_DEPTH_LIMIT);
		for (size_t i = 0; i < sample_branch_count(&sample); i++) {
			note_branch_end(resolver, item->task, sample_branch(&sample, i).from);
			note_branch_end(resolver, item->task, sample_branch(&sample, i).to);
		}
	}
	return NULL;
}

bool *module_usage_collect(const struct session *session)
{
	const struct module *kernel = session->machine.kernel;
	bool *is_used = xcalloc(module_set_count(session->modules) + 1, sizeof(*is_used));

	for (unsigned job = 0; job < session->jobs; job++) {
		const struct frame_table *frames = &session->workers[job].resolver.frames;

		for (size_t i = 0; i < frame_table_count(frames); i++) {
			const struct module *module = frame_table_get(frames, i)->module;

			if (!module)
				continue;
			is_used[module->index] = true;
			// A kernel module's names are in the kernel's list.
			if (module->identity.kind == MODULE_KERNEL_MODULE && kernel)
				is_used[kernel->index] = true;
		}
	}
	return is_used;
}

struct error *module_usage_find(struct session *session, bool **is_used)
{
	TRY(pipeline_run(session, &(struct consumer){ .work = module_usage_note }));
	*is_used = module_usage_collect(session);
	return NULL;
}
