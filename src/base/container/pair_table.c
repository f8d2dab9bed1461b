// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/pair_table.h"

void pair_table_drop_index(struct pair_table *table)
{
	free(table->slots);
	table->slots = NULL;
	table->slot_count = 0;
}

void pair_table_grow(struct pair_table *table)
{
	pair_table_drop_index(table);
	for (table->slot_count = 64; table->count * 3 >= table->slot_count * 2;)
		table->slot_count *= 2;
	table->slots = xcalloc(table->slot_count, sizeof(*table->slots));
	for (size_t id = 0; id < table->count; id++)
		*pair_table_probe(table, table->items[id]) = id + 1;
}

void pair_table_deinit(struct pair_table *table)
{
	pair_table_drop_index(table);
	vector_deinit(table);
}
