// SPDX-License-Identifier: GPL-2.0-or-later
// What stands around each of the browser's screens, and how they all write functions and numbers.
#pragma once

#include "view/browser/state.h"

// Erases the screen and draws the title, with the zoom's steps that apply, and any warning.
// Returns the first line that is free.
int frame_draw_top(struct browser *browser, bool shows_all_steps);
// The notice, or else what is known of `selected`; and the key bar.
void frame_draw_bottom(const struct browser *browser, struct selection selected,
		       const struct weight *weight, const struct key_help *hints);
// In the middle of a screen that has nothing else.
void frame_draw_emptiness(const struct browser *browser, const char *text);

// The function's name, or the address of code that has none. Unescaped.
void format_function_name(const struct place *place, bool is_short, struct text *out);
// With commas between the thousands.
void format_count(u64 count, struct text *out);
void format_table_name(const struct profile *profile, const struct profile_table *table,
		       struct text *out);
void draw_percent(struct pen *pen, u64 part, u64 whole, int width);
// With its binary if the user has asked for that.
void draw_function(const struct browser *browser, struct pen *pen, const struct place *place);
