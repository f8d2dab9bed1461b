// SPDX-License-Identifier: GPL-2.0-or-later
// What screens share: the bars at the top and the bottom, and boxes that are drawn over the screen
// and return when the user has answered.
#pragma once

#include "view/tui/pen.h"

// Tables of these end with a row that has no meaning. A row that has no keys is a heading.
struct key_help {
	const char *keys;
	const char *meaning;
};

// Paints the top line, and returns a pen for writing on it in STYLE_TITLE.
struct pen dialog_title_bar(const struct screen *screen);
// On the bottom line, as many as fit. The last two, for leaving and for help, have the first claim.
void dialog_key_bar(const struct screen *screen, const struct key_help *hints);

// 'h', '?' or F1.
bool key_asks_for_help(int key);
void dialog_help(struct screen *screen, const char *title, const struct key_help *keys);
// Lines of text, which are wrapped, and scroll if need be.
void dialog_text(struct screen *screen, const char *title, const char *text);
// The number of the row that was picked, by Enter or by typing its keys; -1 if none was.
int dialog_menu(struct screen *screen, const char *title, const struct key_help *choices,
		size_t selected);

enum prompt_state { PROMPT_EDITING, PROMPT_ACCEPTED, PROMPT_CANCELLED };

// Edits `answer` on the bottom line. Returns false if the user backs out.
bool dialog_prompt(struct screen *screen, const char *label, struct text *answer);
// As dialog_prompt(), for one key, so that the caller can follow what is typed.
enum prompt_state dialog_prompt_step(struct screen *screen, const char *label, struct text *answer);
