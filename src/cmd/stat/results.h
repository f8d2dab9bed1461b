// SPDX-License-Identifier: GPL-2.0-or-later
// Takes counts, live or from a recording, through the tally to the log.
#pragma once

#include "cmd/stat/options.h"

struct stat_results {
	const struct stat_settings *settings;
	struct stat_log log;
	struct stat_tally tally;
	// What was measured, as the title says it. Owned.
	char *subject;
	// For --table.
	struct u64_list run_times;
};

struct error *stat_results_add_interval(struct stat_results *results, const struct counts *counts)
	MUST_CHECK;
// `counts` are a run's last readings.
struct error *stat_results_add_run(struct stat_results *results, const struct counts *counts)
	MUST_CHECK;
// Shows the mean of the runs so far, and starts afresh. Of `timings`, only CPU times are needed.
struct error *stat_results_show(struct stat_results *results, const struct counts *counts,
				struct stat_timings timings) MUST_CHECK;
// Closes the log too.
struct error *stat_results_finish(struct stat_results *results) MUST_CHECK;

// The words with blanks between them, in quotes, for the caller to free.
char *stat_subject_from_words(char *const *words, size_t count);
