// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/tui/pen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <math.h>
#include <wchar.h>

#include "base/alloc.h"

struct pen pen_at(const struct screen *screen, int y)
{
	return (struct pen){ .screen = screen,
			     .y = y,
			     .right = y >= 0 && y < screen->height ? screen->width : 0 };
}

struct pen pen_at_item(const struct screen *screen, int y, bool is_selected)
{
	struct pen pen = pen_at(screen, y);

	pen.is_selected = is_selected;
	pen_fill(&pen, STYLE_PLAIN);
	return pen;
}

// A wide character that an edge cuts through becomes a blank.
static void put_character(struct pen *pen, wchar_t character)
{
	int width = MAX(wcwidth(character), 0), end = pen->x + width;

	// One of no width joins the character before it, which must have been drawn.
	if (pen->x >= pen->left + !width && end <= pen->right - !width)
		mvaddnwstr(pen->y, pen->x, &character, 1);
	else
		for (int x = MAX(pen->x, pen->left); x < MIN(end, pen->right); x++)
			mvaddch(pen->y, x, ' ');
	pen->x = end;
}

static void put_text(struct pen *pen, enum style style, const char *text, size_t size)
{
	AUTO_TEXT safe = { 0 };

	style_use(pen->is_selected && style != STYLE_MATCH ? STYLE_SELECTED : style);
	text_append_escaped(&safe, text, size);
	if (pen->transcript)
		text_append(pen->transcript, safe.data, safe.size);
	for (size_t at = 0; at < safe.size;) {
		wchar_t character = L'?';
		int used = mbtowc(&character, safe.data + at, safe.size - at);

		put_character(pen, character);
		at += MAX(used, 1);
	}
}

void pen_text(struct pen *pen, enum style style, const char *text)
{
	size_t length = pen->sought ? strlen(pen->sought) : 0;

	for (const char *found; length && (found = strcasestr(text, pen->sought));
	     text = found + length) {
		put_text(pen, style, text, found - text);
		put_text(pen, STYLE_MATCH, found, length);
	}
	put_text(pen, style, text, strlen(text));
}

void pen_printf(struct pen *pen, enum style style, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = xvasprintf(format, arguments);

	va_end(arguments);
	pen_text(pen, style, text);
}

void pen_repeat(struct pen *pen, enum style style, const char *mark, int count)
{
	while (count-- > 0)
		put_text(pen, style, mark, strlen(mark));
}

void pen_cell(struct pen *pen, enum style style, const char *text, int width)
{
	int spare = abs(width) - text_name_width(text);

	if (spare >= 0 || pen->transcript) {
		pen_repeat(pen, style, " ", width > 0 ? spare : 0);
		pen_text(pen, style, text);
		pen_repeat(pen, style, " ", width > 0 ? 0 : spare);
	} else if (width) {
		struct pen cut = *pen;

		pen->x += abs(width) - 1;
		cut.right = MIN(cut.right, pen->x);
		pen_text(&cut, style, text);
		pen_repeat(pen, style, SCREEN_MARK(pen->screen, "…", "~"), 1);
	}
}

void pen_fill(const struct pen *pen, enum style style)
{
	struct pen blanks = *pen;

	style_use(pen->is_selected ? STYLE_SELECTED : style);
	while (blanks.x < blanks.right)
		put_character(&blanks, L' ');
}

void pen_bar(struct pen *pen, double own_share, double share, int width)
{
	int halves = (int)lround(fmin(share, 1) * width * 2);
	int own_halves = (int)lround(own_share * width * 2);

	for (int half = 0; half < width * 2; half += 2) {
		const char *mark = half + 1 < halves ? SCREEN_MARK(pen->screen, "━", "=") :
				   half < halves     ? SCREEN_MARK(pen->screen, "╸", "-") :
						       " ";

		pen_repeat(pen, half < own_halves ? STYLE_HOT : STYLE_ACCENT, mark, 1);
	}
}

void pen_text_at_right(struct pen *pen, enum style style, const char *text)
{
	struct pen right = *pen;

	right.x = pen->right = MAX(pen->right - text_name_width(text), 0);
	pen_text(&right, style, text);
}
