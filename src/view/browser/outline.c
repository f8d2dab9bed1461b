// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/browser/outline.h"

#define WISH_OPEN 1
// It is for the lines under it too.
#define WISH_DEEP 2
#define WISH_BITS 2
#define MOST_BARS 64
#define LEVEL_WIDTH 2
// Levels are hidden this many at a time, so that the lines do not shift with every move.
#define HIDING_STEP 8

void outline_deinit(struct outline *outline)
{
	arena_deinit(&outline->texts);
	map_deinit(&outline->wishes);
	vector_deinit(outline);
}

struct outline_position outline_begin(struct outline *outline)
{
	arena_deinit(&outline->texts);
	outline->count = 0;
	outline->is_stale = false;
	return (struct outline_position){ .wish = outline->wish_for_all };
}

struct outline_position outline_add(struct outline *outline, const struct outline_position *parent,
				    struct outline_line line, bool is_minor)
{
	line.identity = hash_pair(parent->identity, line.identity) | 1;
	line.depth = parent->depth;
	line.bars = parent->bars;
	fold_wish own = map_get(&outline->wishes, line.identity);
	fold_wish wish = MAX(own, parent->wish);

	if (line.fold && wish)
		line.fold =
			wish & WISH_OPEN && (wish == own || !is_minor) ? FOLD_OPEN : FOLD_CLOSED;
	vector_push(outline, line);
	return (struct outline_position){
		.identity = line.identity,
		.depth = line.depth + 1,
		.bars = line.bars | (line.is_last || line.depth >= MOST_BARS ? 0 : BIT(line.depth)),
		.wish = wish & WISH_DEEP ? wish : parent->wish,
	};
}

static bool select_identity(struct outline *outline, u64 identity)
{
	struct list *list = &outline->list;

	vector_for_each(line, outline) {
		if (line->identity != identity)
			continue;
		size_t index = line - outline->items, above = list->selected - list->first;

		// It stays where it was on the screen, unless it is in sight from the very top.
		if (index != list->selected)
			list->first = index < list->height ? 0 : index - MIN(index, above);
		list->selected = index;
		return true;
	}
	return false;
}

void outline_end(struct outline *outline)
{
	if (outline->selected && !select_identity(outline, outline->selected))
		select_identity(outline, outline->selected_top);
	list_fit(&outline->list, outline->count, (int)outline->list.height);
}

const struct outline_line *outline_selected(const struct outline *outline)
{
	return outline->count ? &outline->items[outline->list.selected] : NULL;
}

void outline_hold_selection(struct outline *outline)
{
	const struct outline_line *line = outline_selected(outline);

	if (!line)
		return;
	outline->selected = line->identity;
	while (line->depth)
		line--;
	outline->selected_top = line->identity;
}

void outline_select_top(struct outline *outline)
{
	outline->selected = outline->list.selected = outline->list.first = 0;
}

static fold_wish make_wish(struct outline *outline, fold_wish flags)
{
	outline->is_stale = true;
	return ++outline->wish_count << WISH_BITS | flags;
}

static void wish_for_selected(struct outline *outline, fold_wish flags)
{
	if (outline_selected(outline)->fold)
		map_claim(&outline->wishes, outline_selected(outline)->identity)->value =
			make_wish(outline, flags);
}

// From a line that has nothing to close, it is the one above that closes.
static void close_selected(struct outline *outline, fold_wish flags)
{
	const struct outline_line *line = outline_selected(outline);
	u32 depth = line->depth;

	if (line->fold != FOLD_OPEN && depth) {
		while (line->depth >= depth)
			line--;
		outline->list.selected = line - outline->items;
	}
	wish_for_selected(outline, flags);
}

bool outline_handle_key(struct outline *outline, int key)
{
	if (!outline->count)
		return false;
	bool is_open = outline_selected(outline)->fold == FOLD_OPEN;

	if (key == '+')
		wish_for_selected(outline, is_open ? 0 : WISH_OPEN);
	else if (key == 'e')
		wish_for_selected(outline, WISH_DEEP | (is_open ? 0 : WISH_OPEN));
	else if (key == '-' || key == 'c')
		close_selected(outline, key == 'c' ? WISH_DEEP : 0);
	else if (key == 'E' || key == 'C')
		outline->wish_for_all =
			make_wish(outline, WISH_DEEP | (key == 'E' ? WISH_OPEN : 0));
	else if (!list_handle_key(&outline->list, key))
		return false;
	if (key == PRESS_HOME)
		outline_select_top(outline);
	else
		outline_hold_selection(outline);
	return true;
}

u32 outline_hidden_levels(const struct outline *outline, int width)
{
	u32 depth = outline->count ? outline_selected(outline)->depth : 0;
	u32 most = MAX(width / LEVEL_WIDTH, HIDING_STEP);

	return depth > most ? ALIGN_UP(depth - most, HIDING_STEP) : 0;
}

void outline_draw_mark(const struct outline_line *line, struct pen *pen)
{
	static const char *const unicode[] = { " ", "▸", "▾" }, *const ascii[] = { " ", "+", "-" };

	pen_repeat(pen, STYLE_ACCENT, SCREEN_MARK(pen->screen, unicode, ascii)[line->fold], 1);
}

void outline_draw_stem(const struct outline_line *line, u32 first_level, struct pen *pen)
{
	const struct screen *screen = pen->screen;

	if (line->depth < first_level) {
		pen_repeat(pen, STYLE_FAINT, SCREEN_MARK(screen, "◂", "<"),
			   line->is_sequel ? 1 : 3);
		return;
	}
	for (u32 level = first_level; level < line->depth; level++) {
		bool has_bar = level < MOST_BARS && line->bars & BIT(level);

		pen_repeat(pen, STYLE_FAINT, has_bar ? SCREEN_MARK(screen, "│ ", "| ") : "  ", 1);
	}
	if (line->is_sequel) {
		pen_repeat(pen, STYLE_FAINT, line->is_last ? " " : SCREEN_MARK(screen, "│", "|"),
			   1);
		return;
	}
	pen_repeat(pen, STYLE_FAINT,
		   line->is_last ? SCREEN_MARK(screen, "└─", "`-") :
				   SCREEN_MARK(screen, "├─", "|-"),
		   1);
	if (line->fold)
		outline_draw_mark(line, pen);
	else
		pen_repeat(pen, STYLE_FAINT, SCREEN_MARK(screen, "─", "-"), 1);
}
