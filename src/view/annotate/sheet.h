// SPDX-License-Identifier: GPL-2.0-or-later
// What the annotate screen has on show: one function's lines, and the position in them.
#pragma once

#include "analysis/annotate/hot_spots.h"
#include "view/annotate/line_text.h"
#include "view/tui/list.h"

struct sheet {
	struct annotate_style style;
	struct annotation annotation;
	// Why there are no lines, or NULL.
	struct error *error;

	// Set by sheet_arrange().
	struct line_layout layout;
	// For each row, its line; for each line, its row, or the next one if it is hidden.
	struct u32_list line_of_row;
	struct u32_list row_of_line;
	struct hot_spots hot_instructions;

	struct list list;
	// How many columns of text are scrolled out to the left.
	int scroll;
	struct text sought;
	// Takes the place of the status line until the next key.
	struct text notice;
};

// Call when the annotation or the style has changed. Selects `line`, at the same height as before.
void sheet_arrange(struct sheet *sheet, size_t line);
void sheet_deinit(struct sheet *sheet);

static inline const struct annotated_line *sheet_line(const struct sheet *sheet, size_t row)
{
	return &sheet->annotation.lines.items[sheet->line_of_row.items[row]];
}

static inline size_t sheet_row_of(const struct sheet *sheet, const struct annotated_line *line)
{
	return sheet->row_of_line.items[line - sheet->annotation.lines.items];
}

// NULL if there are no lines.
const struct annotated_line *sheet_selected(const struct sheet *sheet);
size_t sheet_selected_number(const struct sheet *sheet);
// How many rows are above the selected one on the screen.
size_t sheet_height(const struct sheet *sheet);
void sheet_place(struct sheet *sheet, size_t row, size_t height);
void sheet_select(struct sheet *sheet, const struct annotated_line *line);
// Moves on by `step` among the sampled instructions, by heat. Zero goes to the hottest.
void sheet_select_hot(struct sheet *sheet, int step);
// To save room, a scope has no row, but stands beside the line of source that follows it. NULL if
// the row has none.
const struct annotated_line *sheet_scope_beside(const struct sheet *sheet, size_t row);
// Selects the next row, up or down, whose text has what is sought. False if none has.
bool sheet_search(struct sheet *sheet, bool is_backward);
