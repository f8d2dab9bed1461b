// SPDX-License-Identifier: GPL-2.0-or-later
// How things look, by what they mean. Each style is legible on a light and on a dark background,
// with 256 colours, with 8, and with none (NO_COLOR).
#pragma once

#include "base/types.h"

#define FLAME_SHADES 5

enum style {
	STYLE_PLAIN,
	STYLE_FAINT,
	STYLE_STRONG,
	// The bar at the top, and what stands out in it.
	STYLE_TITLE,
	STYLE_TITLE_STRONG,
	STYLE_HEADING,
	// The heading of the column that rows are sorted by.
	STYLE_LEADING,
	STYLE_SELECTED,
	// A key's name, a jump's arrow, a call's target.
	STYLE_ACCENT,
	STYLE_KERNEL,
	STYLE_SOURCE,
	// Large and middling percentages.
	STYLE_HOT,
	STYLE_WARM,
	STYLE_MATCH,
	STYLE_WARNING,
	// The boxes of a flame graph. The last two are each the first of FLAME_SHADES.
	STYLE_FLAME_THREAD,
	STYLE_FLAME_MATCH,
	STYLE_FLAME_USER,
	STYLE_FLAME_KERNEL = STYLE_FLAME_USER + FLAME_SHADES,
	STYLES = STYLE_FLAME_KERNEL + FLAME_SHADES,
};

enum style style_of_percent(double percent);

// For the screen and its pens.
void styles_init(void);
void style_use(enum style style);
