// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/annotate/arrows.h"

// A cell has strokes from its middle to any of its sides.
enum { UP = 1, DOWN = 2, LEFT = 4, RIGHT = 8, HEAD = 16, SELECTED = 32 };

#define STROKES (UP | DOWN | LEFT | RIGHT)

static const char *const glyphs[STROKES + 1][2] = {
	[0] = { " ", " " },
	[UP | DOWN] = { "│", "|" },
	[LEFT | RIGHT] = { "─", "-" },
	[DOWN | RIGHT] = { "╭", "," },
	[UP | RIGHT] = { "╰", "`" },
	[UP | DOWN | RIGHT] = { "├", "+" },
	[DOWN | LEFT | RIGHT] = { "┬", "+" },
	[UP | LEFT | RIGHT] = { "┴", "+" },
	[STROKES] = { "┼", "+" },
};

static const char *const head[2] = { "▸", ">" };

// Between rows.
struct jump {
	size_t from;
	size_t to;
};

static size_t top_of(const struct jump *jump)
{
	return MIN(jump->from, jump->to);
}

static size_t bottom_of(const struct jump *jump)
{
	return MAX(jump->from, jump->to);
}

static int compare_shortest_first(const void *first, const void *second)
{
	const struct jump *a = first, *b = second;

	return FIRST_OF(COMPARE(bottom_of(a) - top_of(a), bottom_of(b) - top_of(b)),
			COMPARE(a->from, b->from));
}

static bool is_in_sight(const struct list *list, const struct jump *jump)
{
	return top_of(jump) >= list->first && bottom_of(jump) < list->end;
}

static bool is_selected(const struct list *list, const struct jump *jump)
{
	return jump->from == list->selected || jump->to == list->selected;
}

static bool is_lane_free(const struct arrows *arrows, const struct jump *jump, int column)
{
	for (size_t row = top_of(jump); row <= bottom_of(jump); row++)
		if (arrows->cells[row - arrows->sheet->list.first][column] & (UP | DOWN))
			return false;
	return true;
}

// Zero, the outermost, if no other will do.
static int choose_lane(const struct arrows *arrows, const struct jump *jump)
{
	int column = is_in_sight(&arrows->sheet->list, jump) ? ARROW_LANES - 1 : 0;

	while (column && !is_lane_free(arrows, jump, column))
		column--;
	return column;
}

static void add_arrow(struct arrows *arrows, const struct jump *jump, int lane)
{
	const struct list *list = &arrows->sheet->list;
	u8 emphasis = is_selected(list, jump) ? SELECTED : 0;
	size_t top = top_of(jump), bottom = bottom_of(jump);

	for (size_t row = MAX(top, list->first); row <= bottom && row < list->end; row++) {
		u8 *cells = arrows->cells[row - list->first];

		cells[lane] |= emphasis | (row > top ? UP : 0) | (row < bottom ? DOWN : 0);
		if (row != top && row != bottom)
			continue;
		cells[lane] |= RIGHT;
		for (int column = lane + 1; column < ARROWS_WIDTH; column++)
			cells[column] |= emphasis | LEFT | RIGHT;
		cells[ARROWS_WIDTH - 1] |= row == jump->to ? HEAD : 0;
	}
}

void arrows_init(struct arrows *arrows, const struct sheet *sheet)
{
	const struct list *list = &sheet->list;
	AUTO_VECTOR VECTOR(struct jump) jumps = { 0 };

	*arrows = (struct arrows){ sheet,
				   xcalloc(list->end - list->first + 1, sizeof(*arrows->cells)) };
	for (size_t row = 0; row < list->count; row++) {
		const struct annotated_line *line = sheet_line(sheet, row);

		if (line->kind != LINE_INSTRUCTION || !line->destination)
			continue;
		struct jump jump = { row, sheet->row_of_line.items[line->destination - 1] };

		if (jump.from != jump.to && (is_in_sight(list, &jump) || is_selected(list, &jump)))
			vector_push(&jumps, jump);
	}
	vector_sort(&jumps, compare_shortest_first);
	vector_for_each(jump, &jumps) {
		int lane = choose_lane(arrows, jump);

		if (lane || is_selected(list, jump))
			add_arrow(arrows, jump, lane);
	}
}

void arrows_deinit(struct arrows *arrows)
{
	free(arrows->cells);
}

void arrows_draw(const struct arrows *arrows, size_t row, struct pen *pen)
{
	for (int column = 0; column < ARROWS_WIDTH; column++) {
		u8 cell = arrows->cells[row - arrows->sheet->list.first][column];
		const char *const *glyph = cell & HEAD ? head : glyphs[cell & STROKES];

		pen_text(pen, cell & SELECTED ? STYLE_ACCENT : STYLE_FAINT,
			 SCREEN_MARK(pen->screen, glyph[0], glyph[1]));
	}
}
