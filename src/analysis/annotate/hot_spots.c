// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/annotate/hot_spots.h"

static int compare_hottest_first(const void *first, const void *second)
{
	const struct hot_spot *a = first, *b = second;

	return FIRST_OF(COMPARE(b->heat, a->heat), COMPARE(a->line, b->line));
}

static void rank(struct hot_spots *spots, const struct annotation *annotation,
		 struct percent_type type)
{
	vector_for_each(spot, spots)
		spot->heat = annotation_heat(annotation, spot->weights, type);
	vector_sort(spots, compare_hottest_first);
}

void hot_spots_by_instruction(struct hot_spots *spots, const struct annotation *annotation,
			      struct percent_type type)
{
	spots->count = 0;
	vector_for_each(line, &annotation->lines)
		if (line_weights(line))
			vector_push(spots,
				    (struct hot_spot){ .line = line, .weights = line->weights });
	rank(spots, annotation, type);
}

void hot_spots_by_source_line(struct hot_spots *spots, const struct annotation *annotation,
			      struct percent_type type)
{
	CLEANUP(hot_spots_deinit) struct hot_spots instructions = { 0 };
	CLEANUP(interner_deinit) struct interner files = { 0 };
	CLEANUP(pair_table_deinit) struct pair_table numbers = { 0 };
	u32 events = annotation->table->event_count;

	spots->count = 0;
	hot_spots_by_instruction(&instructions, annotation, type);
	vector_for_each(instruction, &instructions) {
		const struct source_frame *source = instruction->line->source.items;

		if (!source)
			continue;
		u32 file = interner_add(&files, source->file, strlen(source->file));
		u32 number = pair_table_add(&numbers, file, source->line);

		if (number == spots->count)
			vector_push(spots,
				    (struct hot_spot){
					    .line = instruction->line,
					    .weights = arena_alloc(&spots->sums,
								   events * sizeof(struct weight)),
				    });
		for (u32 member = 0; member < events; member++)
			weight_add(&spots->items[number].weights[member],
				   instruction->weights[member]);
	}
	rank(spots, annotation, type);
}

void hot_spots_deinit(struct hot_spots *spots)
{
	vector_deinit(spots);
	arena_deinit(&spots->sums);
}
