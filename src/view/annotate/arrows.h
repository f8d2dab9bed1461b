// SPDX-License-Identifier: GPL-2.0-or-later
// The arrows from jumps to their targets, in a gutter beside the code. Drawn are the jumps that
// have both ends in sight, shortest innermost, and those from or to the selected row, however far.
#pragma once

#include "view/annotate/sheet.h"
#include "view/tui/pen.h"

// The outermost is kept for the selected row.
#define ARROW_LANES 5
// The lanes, and the arrowheads.
#define ARROWS_WIDTH (ARROW_LANES + 1)

// For each row in sight, what is in each column.
struct arrows {
	const struct sheet *sheet;
	u8 (*cells)[ARROWS_WIDTH];
};

void arrows_init(struct arrows *arrows, const struct sheet *sheet);
void arrows_deinit(struct arrows *arrows);
void arrows_draw(const struct arrows *arrows, size_t row, struct pen *pen);
