// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the table screen's lines in columns, which scroll sideways.
#pragma once

#include "view/browser/rows.h"

struct grid_column {
	const struct column *column;
	// What its widest cell so far needs. It never shrinks, so that a live table stays still.
	int needed;
	// The user's -w, or zero.
	int fixed;
	// As last drawn.
	int start;
	int width;
};

// A zeroed grid has no columns yet.
struct grid {
	VECTOR_OF(struct grid_column);
	// The table whose columns they are.
	const struct recorded_event *leader;
	// How many of the terminal's columns have gone off to the left, and whether any line was
	// cut at the right.
	int scroll;
	bool overflows;
	bool hides_headings;
};

// Draws the headings and as many lines as fit from `y` down. `leading` is the column that the rows
// are sorted by.
void grid_draw(struct grid *grid, const struct browser *browser, const struct rows *rows,
	       struct outline *outline, const struct column *leading, int y);
// All the lines as text, after they have been drawn.
void grid_transcribe(struct grid *grid, const struct browser *browser, const struct rows *rows,
		     const struct outline *outline, struct text *out);
void grid_scroll(struct grid *grid, bool is_rightwards);
