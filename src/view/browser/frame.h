// SPDX-License-Identifier: GPL-2.0-or-later
// What stands around each of the browser's screens, and how they all write functions and numbers.
#pragma once

#include "view/browser/state.h"

// What the line at the bottom says of the selection. Any member may be NULL.
struct selection {
	const struct place *place;
	// If it is no function.
	const char *text;
	const u64 *samples;
	// Which samples those are.
	const char *remark;
};

// Erases the screen and draws the title, with the zoom's steps that apply, and any warning.
// Returns the first line that is free.
int frame_draw_top(struct browser *browser, bool shows_all_steps);
// The notice, or else the selection; and the key bar, with those of `hints` that are of use.
void frame_draw_bottom(const struct browser *browser, struct selection selected,
		       const struct key_help *hints);
// In the middle of a screen that has nothing else.
void frame_draw_emptiness(const struct browser *browser, const char *text);

// The function's name, or the address of code that has none. Unescaped.
void format_function_name(const struct place *place, bool is_short, struct text *out);
// For a path that has no function.
void format_path_mark(const struct call_path *path, struct text *out);
void format_table_name(const struct profile *profile, const struct profile_table *table,
		       struct text *out);
void draw_percent(struct pen *pen, u64 part, u64 whole, int width);
// With its binary if the user has asked for that.
void draw_function(const struct browser *browser, struct pen *pen, const struct place *place);
