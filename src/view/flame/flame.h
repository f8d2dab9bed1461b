// SPDX-License-Identifier: GPL-2.0-or-later
// Flame graphs of a stack tree: as a page to explore, and as a picture.
#pragma once

#include "analysis/stacks/stack_measure.h"

struct flame {
	const struct stack_tree *tree;
	const struct stack_measures *measures;
	// What the picture shows, and what the page starts with.
	const struct stack_measure *measure;
	// NULL for the command that was recorded.
	const char *title;
	bool has_short_names;
};

// One HTML file that needs nothing else.
void flame_format_page(const struct flame *flame, struct text *out);
// SVG, without scripts.
void flame_format_picture(const struct flame *flame, struct text *out);
