// SPDX-License-Identifier: GPL-2.0-or-later
#include "pipeline/deferred_samples.h"

bool deferred_samples_keep(struct deferred_samples *deferred, const struct item *item,
			   const struct sample *sample)
{
	struct words chain = sample->callchain;

	if (chain.count < 2 || words_get(chain, chain.count - 2) != CALLCHAIN_USER_DEFERRED)
		return false;
	struct map_entry *entry = map_claim(&deferred->by_thread, (u32)item->task->tid);
	struct waiting_samples *waiting = entry->pointer ?: xcalloc(1, sizeof(*waiting));
	struct waiting_sample kept = { *item, words_get(chain, chain.count - 1),
				       deferred->count++ };

	entry->pointer = waiting;
	chunk_retain(item->record.chunk);
	kept.item.task = task_copy(item->task);
	vector_push(waiting, kept);
	return true;
}

static void move_all(struct waiting_samples *waiting, struct waiting_samples *out)
{
	vector_for_each(sample, waiting)
		vector_push(out, *sample);
	vector_deinit(waiting);
	free(waiting);
}

void deferred_samples_take(struct deferred_samples *deferred, s32 tid, struct waiting_samples *out)
{
	struct waiting_samples *waiting = map_get_pointer(&deferred->by_thread, (u32)tid);

	map_remove(&deferred->by_thread, (u32)tid);
	if (waiting)
		move_all(waiting, out);
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(((const struct waiting_sample *)a)->number,
		       ((const struct waiting_sample *)b)->number);
}

void deferred_samples_take_all(struct deferred_samples *deferred, struct waiting_samples *out)
{
	map_for_each(entry, &deferred->by_thread)
		move_all(entry->pointer, out);
	map_deinit(&deferred->by_thread);
	vector_sort(out, compare_numbers);
}
