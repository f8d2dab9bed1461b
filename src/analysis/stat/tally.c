// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/stat/tally.h"

void stat_tally_init(struct stat_tally *tally, const struct stat_config *config,
		     const struct recording_info *info)
{
	*tally = (struct stat_tally){ .places = { config->aggregation, .info = info },
				      .scales = config->scales };
}

// A name that stands for an event on each of several uncore PMUs is shown once, as their sum. If it
// is typed again, the second event on each PMU goes into a second sum.
static void match_instances(struct stat_tally *tally, const struct counts *counts)
{
	CLEANUP(map_deinit) struct map repeats = { 0 }, sums = { 0 };

	for (u32 i = 0; i < counts->events.count; i++) {
		const struct counted_event *event = &counts->events.items[i];

		vector_push(&tally->shown_as, i);
		if (event->attr.type < PERF_TYPE_MAX || event->cgroup)
			continue;
		u64 name = hash_bytes(event->name, strlen(event->name));
		u64 repeat = map_claim(&repeats, hash_pair(name, event->attr.type))->value++;
		struct map_entry *sum = map_claim(&sums, hash_pair(name, repeat));

		sum->value = sum->value ?: i + 1;
		tally->shown_as.items[i] = sum->value - 1;
	}
}

static u32 find_cell(struct stat_tally *tally, u32 event, u32 place)
{
	struct map_entry *entry = map_claim(&tally->cell_positions, map_key_pair(event, place));

	if (!entry->value) {
		vector_push(&tally->cells, (struct stat_cell){ .event = event, .place = place });
		entry->value = tally->cells.count;
	}
	return entry->value - 1;
}

static struct error *add_counter(struct stat_tally *tally, const struct counts *counts,
				 const struct counter *counter)
{
	u32 place;

	TRY(places_locate(&tally->places, counts, counter, &place));
	u32 cell = find_cell(tally, tally->shown_as.items[counter->event], place);

	if (!map_claim(&tally->cpus_of_cells, map_key_pair(cell, counter->cpu))->value++)
		tally->cells.items[cell].cpu_count++;
	vector_push(&tally->counters, (struct tallied_counter){ .cell = cell });
	return NULL;
}

// An event that has no counters still gets its line in every place.
static void add_unsupported_events(struct stat_tally *tally, const struct counts *counts)
{
	AUTO_FREE bool *has_cell = xcalloc(counts->events.count + 1, sizeof(bool));

	if (!tally->places.names.count) {
		tally->places.aggregation = AGGREGATE_ALL;
		vector_extend_to(&tally->places.names, 1);
	}
	vector_for_each(cell, &tally->cells)
		has_cell[cell->event] = true;
	for (u32 event = 0; event < counts->events.count; event++) {
		if (has_cell[event] || tally->shown_as.items[event] != event)
			continue;
		for (u32 place = 0; place < tally->places.names.count; place++)
			find_cell(tally, event, place);
	}
}

static u64 growth(u64 from, u64 to)
{
	return to - MIN(from, to);
}

static void add_growth(struct amount *amount, const struct reading *from, const struct reading *to,
		       bool scales)
{
	double value = growth(from->value, to->value);
	double enabled = growth(from->enabled, to->enabled);
	double running = growth(from->running, to->running);

	if (scales && running && running < enabled)
		value = trunc(value * enabled / running);
	amount->value += value;
	amount->enabled += enabled;
	amount->running += running;
}

struct error *stat_tally_update(struct stat_tally *tally, const struct counts *counts)
{
	bool is_first = !tally->shown_as.count;

	if (is_first)
		match_instances(tally, counts);
	while (tally->counters.count < counts->counters.count)
		TRY(add_counter(tally, counts, &counts->counters.items[tally->counters.count]));
	if (is_first)
		add_unsupported_events(tally, counts);

	vector_for_each(cell, &tally->cells)
		cell->interval = cell->run = (struct amount){ 0 };
	for (size_t i = 0; i < tally->counters.count; i++) {
		const struct reading *reading = &counts->counters.items[i].reading;
		struct tallied_counter *counter = &tally->counters.items[i];
		struct stat_cell *cell = &tally->cells.items[counter->cell];

		add_growth(&cell->interval, &counter->previous, reading, tally->scales);
		add_growth(&cell->run, &(struct reading){ 0 }, reading, tally->scales);
		counter->previous = *reading;
	}
	tally->interval_start = MIN(tally->interval_end, counts->time);
	tally->interval_end = counts->time;
	return NULL;
}

void stat_tally_end_run(struct stat_tally *tally)
{
	vector_for_each(cell, &tally->cells) {
		// A counter that was wanted but never scheduled says nothing; one on a sleeping
		// task says zero.
		if (cell->run.running || !cell->run.enabled)
			moments_add(&cell->values, cell->run.value);
		moments_add(&cell->enabled, cell->run.enabled);
		moments_add(&cell->running, cell->run.running);
	}
	moments_add(&tally->elapsed, tally->interval_end);
	tally->interval_end = 0;
	tally->counters.count = 0;
}

void stat_tally_forget_runs(struct stat_tally *tally)
{
	vector_for_each(cell, &tally->cells)
		cell->values = cell->enabled = cell->running = (struct moments){ 0 };
	tally->elapsed = (struct moments){ 0 };
}

void stat_tally_deinit(struct stat_tally *tally)
{
	places_deinit(&tally->places);
	vector_deinit(&tally->cells);
	map_deinit(&tally->cell_positions);
	map_deinit(&tally->cpus_of_cells);
	vector_deinit(&tally->shown_as);
	vector_deinit(&tally->counters);
}
