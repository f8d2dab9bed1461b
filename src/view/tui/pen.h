// SPDX-License-Identifier: GPL-2.0-or-later
// Draws along one line of the screen. All text is escaped, measured in terminal columns and
// clipped, so any name may be given as it is.
#pragma once

#include "view/tui/screen.h"
#include "view/tui/style.h"

// A mark that is not text, with what stands for it on a terminal that has only ASCII.
#define SCREEN_MARK(screen, unicode, ascii) ((screen)->has_unicode ? (unicode) : (ascii))

struct pen {
	const struct screen *screen;
	int y;
	// Where the next text goes. Only columns from `left` to before `right` are drawn, so to
	// scroll the rest of a line, set `left` to `x` and then subtract from `x`.
	int x;
	int left;
	int right;
	// Everything is drawn in STYLE_SELECTED.
	bool is_selected;
	// If not NULL or empty, this is marked wherever it occurs, in any letter case.
	const char *sought;
	// If not NULL, all the text is appended here too, clipped or not.
	struct text *transcript;
};

// At the start of line `y`. A line that is off the screen takes no ink.
struct pen pen_at(const struct screen *screen, int y);
// As pen_at(), but paints the line as the selected one if it is.
struct pen pen_at_item(const struct screen *screen, int y, bool is_selected);

void pen_text(struct pen *pen, enum style style, const char *text);
void pen_printf(struct pen *pen, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
// Pads to `width`, which is printf's, or cuts and ends with an ellipsis.
void pen_cell(struct pen *pen, enum style style, const char *text, int width);
void pen_repeat(struct pen *pen, enum style style, const char *mark, int count);
// Paints blanks from here to the right edge, and stays here.
void pen_fill(const struct pen *pen, enum style style);
// A bar of `width` columns, filled to `share`, and marked as hot up to `own_share`. Both are from 0
// to 1.
void pen_bar(struct pen *pen, double own_share, double share, int width);
// Draws at the right edge, and moves the edge to before the text.
void pen_text_at_right(struct pen *pen, enum style style, const char *text);
