// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/stat/results.h"

static void make_table(const struct stat_results *results, const struct counts *counts,
		       enum stat_span span, struct stat_table *table)
{
	const struct target *target = &results->settings->plan.target;

	stat_table_init(table, &results->tally, counts, span);
	// Of all the machine's threads, most sleep.
	if (table->aggregation == AGGREGATE_BY_THREAD && target->all_cpus)
		stat_table_drop_zeroes(table);
}

struct error *stat_results_add_interval(struct stat_results *results, const struct counts *counts)
{
	CLEANUP(stat_table_deinit) struct stat_table table = { 0 };

	TRY(stat_tally_update(&results->tally, counts));
	make_table(results, counts, SPAN_INTERVAL, &table);
	return stat_log_interval(&results->log, &table, counts->time);
}

struct error *stat_results_add_run(struct stat_results *results, const struct counts *counts)
{
	TRY(stat_tally_update(&results->tally, counts));
	stat_tally_end_run(&results->tally);
	if (results->settings->lists_runs)
		vector_push(&results->run_times, counts->time);
	return results->settings->verbosity ? stat_log_readings(&results->log, counts) : NULL;
}

struct error *stat_results_show(struct stat_results *results, const struct counts *counts,
				struct stat_timings timings)
{
	CLEANUP(stat_table_deinit) struct stat_table table = { 0 };

	if (!results->tally.elapsed.count ||
	    (results->log.intervals && !results->settings->log.has_summary))
		return NULL;
	make_table(results, counts, SPAN_RUNS, &table);
	timings.elapsed = results->tally.elapsed;
	timings.runs = results->settings->lists_runs ? &results->run_times : NULL;
	stat_tally_forget_runs(&results->tally);
	return stat_log_totals(&results->log, &table, results->subject, &timings);
}

struct error *stat_results_finish(struct stat_results *results)
{
	stat_tally_deinit(&results->tally);
	free(results->subject);
	vector_deinit(&results->run_times);
	return stat_log_close(&results->log);
}

char *stat_subject_from_words(char *const *words, size_t count)
{
	struct text subject = { 0 };

	text_append_char(&subject, '\'');
	for (size_t i = 0; i < count; i++)
		text_printf(&subject, "%s%s", i ? " " : "", words[i]);
	text_append_char(&subject, '\'');
	return text_release(&subject);
}
