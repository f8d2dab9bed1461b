// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/task_tree.h"

struct family {
	// By parent, then by tid, so that siblings are together.
	VECTOR(const struct thread *) threads;
	// From a parent's tid to the index just past its last child.
	struct map children_end;
	struct map placed;
};

static int compare_by_parent(const void *left, const void *right)
{
	const struct thread *const *a = left, *const *b = right;

	return COMPARE((*a)->parent_tid, (*b)->parent_tid) ?: COMPARE((*a)->tid, (*b)->tid);
}

// A chain of forks may be of any length, so this keeps its own stack.
static void place(struct task_tree *tree, struct family *family, const struct thread *root)
{
	AUTO_VECTOR struct task_tree pending = { 0 };

	vector_push(&pending, (struct task_tree_row){ root, 0 });
	while (pending.count) {
		struct task_tree_row row = pending.items[--pending.count];
		const struct thread **threads = family->threads.items;
		s32 tid = row.thread->tid;

		if (map_claim(&family->placed, (u32)tid)->value++)
			continue;
		vector_push(tree, row);
		for (size_t end = map_get(&family->children_end, (u32)tid);
		     end && threads[end - 1]->parent_tid == tid; end--)
			vector_push(&pending,
				    (struct task_tree_row){ threads[end - 1], row.depth + 1 });
	}
}

struct task_tree task_tree_build(const struct task_table *tasks)
{
	struct task_tree tree = { 0 };
	struct family family = { 0 };

	map_for_each(entry, &tasks->threads) {
		const struct thread *thread = entry->pointer;

		if (thread->tid != -1)
			vector_push(&family.threads, thread);
	}
	vector_sort(&family.threads, compare_by_parent);
	for (size_t i = 0; i < family.threads.count; i++)
		map_claim(&family.children_end, (u32)family.threads.items[i]->parent_tid)->value =
			i + 1;
	// Threads without a parent sort first. Any that they leave over are in a loop, as a reused
	// tid can make.
	vector_for_each(thread, &family.threads)
		place(&tree, &family, *thread);

	vector_deinit(&family.threads);
	map_deinit(&family.children_end);
	map_deinit(&family.placed);
	return tree;
}
