// SPDX-License-Identifier: GPL-2.0-or-later
// The columns of numbers in a diff.
#pragma once

#include "analysis/diff/change.h"

struct diff_style {
	struct method method;
	bool shows_periods;
	bool shows_formulas;
	bool is_baseline_only;
	bool hides_noise;
	bool lists_files;
};

// One row, seen from one profile.
struct diff_cell {
	const struct comparison *comparison;
	const struct method *method;
	const struct joined_row *row;
	size_t profile;
	// Unset for the baseline.
	struct change change;
	// Fields are parted by a separator, not by their places.
	bool is_separated;
};

struct diff_figure {
	const char *heading;
	int width;
	// May append nothing. It does no padding.
	void (*format)(const struct diff_cell *cell, struct text *out);
	// It is the change itself.
	bool is_change;
};

#define MOST_DIFF_FIGURES 4

// The columns of the baseline or of another profile, from left to right. Returns how many.
size_t diff_figures_choose(const struct diff_style *style, bool is_baseline,
			   const struct diff_figure *chosen[MOST_DIFF_FIGURES]);
void diff_format_time(double nanoseconds, struct text *out);
