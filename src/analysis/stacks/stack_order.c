// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/stacks/stack_order.h"

struct sortable {
	const u8 *items;
	size_t item_size;
	int (*compare)(const void *a, const void *b);
};

static int compare_numbered(const void *a, const void *b, void *context)
{
	const struct sortable *list = context;

	return list->compare(list->items + *(const u32 *)a * list->item_size,
			     list->items + *(const u32 *)b * list->item_size);
}

// The numbers of the items in ascending order of the items, for the caller to free.
static u32 *sorted_numbers(struct sortable list, size_t count)
{
	u32 *numbers = xcalloc(count, sizeof(*numbers));

	for (size_t i = 0; i < count; i++)
		numbers[i] = i;
	qsort_r(numbers, count, sizeof(*numbers), compare_numbered, &list);
	return numbers;
}

// Sorts, and returns each item's new number by its old one, for the caller to free.
static u32 *renumber(void *items, size_t count, size_t item_size,
		     int (*compare)(const void *a, const void *b))
{
	AUTO_FREE u8 *old = xmemdup(items, count * item_size);
	AUTO_FREE u32 *sorted = sorted_numbers((struct sortable){ old, item_size, compare }, count);
	u32 *numbers = xcalloc(count, sizeof(*numbers));

	for (size_t i = 0; i < count; i++) {
		memcpy((u8 *)items + i * item_size, old + sorted[i] * item_size, item_size);
		numbers[sorted[i]] = i;
	}
	return numbers;
}

#define RENUMBER(list, compare) \
	renumber((list)->items, (list)->count, sizeof(*(list)->items), compare)

static int compare_labels(const void *left, const void *right)
{
	const struct stack_label *a = left, *b = right;

	return FIRST_OF(strcmp(a->name, b->name), strcmp(a->module_name, b->module_name),
			COMPARE(a->kind, b->kind),
			a->place ? place_compare_functions(a->place, b->place) : 0);
}

static int compare_threads(const void *left, const void *right)
{
	const struct stack_thread *a = left, *b = right;

	return FIRST_OF(strcmp(a->comm, b->comm), COMPARE(a->pid, b->pid), COMPARE(a->tid, b->tid));
}

// With NO_NODE first.
static int compare_nodes(const void *left, const void *right)
{
	const struct stack_node *a = left, *b = right;

	return FIRST_OF(COMPARE(a->parent + 1, b->parent + 1), COMPARE(a->label, b->label));
}

static int compare_counts(const void *left, const void *right)
{
	const struct stack_count *a = left, *b = right;

	return FIRST_OF(COMPARE(a->node, b->node), COMPARE(a->thread, b->thread),
			COMPARE(a->series, b->series));
}

static int compare_moments(const void *left, const void *right)
{
	const struct stack_moment *a = left, *b = right;

	return FIRST_OF(COMPARE(a->count, b->count), COMPARE(a->slice, b->slice));
}

// As renumber(). Taken by parent, nodes come after their parents, and each gets the next free
// stretch of its parent's: one number for itself and one for each descendant.
static u32 *put_in_preorder(struct stack_node *nodes, size_t count)
{
	AUTO_FREE struct stack_node *old = xmemdup(nodes, count * sizeof(*nodes));
	AUTO_FREE u32 *by_parent = sorted_numbers(
		(struct sortable){ (const u8 *)old, sizeof(*old), compare_nodes }, count);
	AUTO_FREE u32 *descendants = xcalloc(count, sizeof(*descendants));
	u32 *numbers = xcalloc(count, sizeof(*numbers));
	u32 parent = NO_NODE, new_parent = NO_NODE, next = 0;

	for (size_t node = count; node--;) {
		if (old[node].parent != NO_NODE)
			descendants[old[node].parent] += descendants[node] + 1;
	}
	for (size_t i = 0; i < count; i++) {
		u32 node = by_parent[i];

		if (old[node].parent != parent) {
			parent = old[node].parent;
			new_parent = numbers[parent];
			next = new_parent + 1;
		}
		nodes[next] = old[node];
		nodes[next].parent = new_parent;
		numbers[node] = next;
		next += descendants[node] + 1;
	}
	return numbers;
}

static void join_equal_moments(struct stack_tree *tree)
{
	struct stack_moment *moments = tree->moments.items;
	size_t kept = 0;

	for (size_t i = 0; i < tree->moments.count; i++) {
		if (kept && !compare_moments(&moments[kept - 1], &moments[i]))
			weight_add(&moments[kept - 1].weight, moments[i].weight);
		else
			moments[kept++] = moments[i];
	}
	tree->moments.count = kept;
}

void stack_tree_order(struct stack_tree *tree)
{
	if (!tree->counts.count)
		return;
	AUTO_FREE u32 *labels = RENUMBER(&tree->labels, compare_labels);
	AUTO_FREE u32 *threads = RENUMBER(&tree->threads, compare_threads);

	vector_for_each(node, &tree->nodes)
		node->label = labels[node->label];
	AUTO_FREE u32 *nodes = put_in_preorder(tree->nodes.items, tree->nodes.count);

	vector_for_each(count, &tree->counts) {
		count->node = nodes[count->node];
		count->thread = threads[count->thread];
	}
	AUTO_FREE u32 *counts = RENUMBER(&tree->counts, compare_counts);

	vector_for_each(moment, &tree->moments)
		moment->count = counts[moment->count];
	vector_sort(&tree->moments, compare_moments);
	join_equal_moments(tree);
}
