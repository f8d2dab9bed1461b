// SPDX-License-Identifier: GPL-2.0-or-later
// An annotation as text, in perf's two layouts.
#pragma once

#include "view/annotate/options.h"

struct listing_style {
	// --stdio2: as on the screen.
	bool is_simplified;
	// -l: starts with the hottest lines of source, and names them beside their instructions.
	bool shows_hot_lines;
	bool shows_origin;
	bool is_coloured;
	// Instructions with a smaller percentage are left out, and so is their source.
	double least_heat;
};

void listing_format(const struct annotation *annotation, const struct annotate_style *style,
		    const struct listing_style *listing, struct text *out);
