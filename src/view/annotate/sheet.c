// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/annotate/sheet.h"

void sheet_arrange(struct sheet *sheet, size_t line)
{
	const struct annotation *annotation = &sheet->annotation;

	sheet->line_of_row.count = sheet->row_of_line.count = 0;
	for (u32 i = 0; i < annotation->lines.count; i++) {
		vector_push(&sheet->row_of_line, sheet->line_of_row.count);
		if (annotation->lines.items[i].kind != LINE_SCOPE &&
		    line_is_shown(&annotation->lines.items[i], &sheet->style))
			vector_push(&sheet->line_of_row, i);
	}
	line_layout_init(&sheet->layout, annotation, &sheet->style);
	hot_spots_by_instruction(&sheet->hot_instructions, annotation, sheet->style.percent_type);
	sheet->list.count = sheet->line_of_row.count;
	sheet_place(sheet, line < annotation->lines.count ? sheet->row_of_line.items[line] : 0,
		    sheet_height(sheet));
}

size_t sheet_height(const struct sheet *sheet)
{
	return sheet->list.selected - MIN(sheet->list.first, sheet->list.selected);
}

void sheet_place(struct sheet *sheet, size_t row, size_t height)
{
	sheet->list.selected = row;
	sheet->list.first = row - MIN(height, row);
}

const struct annotated_line *sheet_scope_beside(const struct sheet *sheet, size_t row)
{
	const struct annotated_line *line = sheet_line(sheet, row);

	// The first line of source has a scope before it.
	return line->kind == LINE_SOURCE && line[-1].kind == LINE_SCOPE ? &line[-1] : NULL;
}

void sheet_deinit(struct sheet *sheet)
{
	annotation_deinit(&sheet->annotation);
	error_destroy(sheet->error);
	vector_deinit(&sheet->line_of_row);
	vector_deinit(&sheet->row_of_line);
	hot_spots_deinit(&sheet->hot_instructions);
	text_deinit(&sheet->sought);
	text_deinit(&sheet->notice);
}

const struct annotated_line *sheet_selected(const struct sheet *sheet)
{
	return sheet->line_of_row.count ? sheet_line(sheet, sheet->list.selected) : NULL;
}

size_t sheet_selected_number(const struct sheet *sheet)
{
	return sheet->line_of_row.count ? sheet->line_of_row.items[sheet->list.selected] : 0;
}

void sheet_select(struct sheet *sheet, const struct annotated_line *line)
{
	if (line)
		list_jump(&sheet->list, sheet_row_of(sheet, line));
}

void sheet_select_hot(struct sheet *sheet, int step)
{
	const struct hot_spots *hot = &sheet->hot_instructions;
	size_t next = 0;

	for (size_t i = 0; step && i < hot->count; i++)
		if (hot->items[i].line == sheet_selected(sheet))
			next = (i + hot->count + step) % hot->count;
	if (hot->count)
		sheet_select(sheet, hot->items[next].line);
}

bool sheet_search(struct sheet *sheet, bool is_backward)
{
	size_t count = sheet->line_of_row.count, row = sheet->list.selected;
	AUTO_TEXT text = { 0 };

	for (size_t tried = 0; tried < count; tried++) {
		row = (row + (is_backward ? count - 1 : 1)) % count;
		text.size = 0;
		line_format_label(&sheet->layout, sheet_line(sheet, row), &text);
		line_format_text(&sheet->layout, sheet_line(sheet, row), &text);
		if (sheet_scope_beside(sheet, row))
			source_format_origin(sheet_line(sheet, row)->source, &sheet->style, &text);
		if (strcasestr(text_string(&text), text_string(&sheet->sought))) {
			list_jump(&sheet->list, row);
			return true;
		}
	}
	return false;
}
