// SPDX-License-Identifier: GPL-2.0-or-later
// The keys of `top --stdio`, and their menu.
#pragma once

#include "view/top/page.h"

struct console_key {
	char character;
	const char *label;
	// Optional: the present setting.
	void (*format_value)(const struct top_view *view, struct text *out);
	// A key either acts at once, or asks a question.
	void (*act)(struct top_view *view);
	const char *question;
	struct error *(*answer)(struct top_view *view, const char *answer);
};

// NULL if the character means nothing.
const struct console_key *console_key_find(const struct top_view *view, char character);
void console_key_format_question(const struct console_key *key, const struct top_view *view,
				 struct text *out);
void console_keys_format_menu(const struct top_view *view, struct text *out);
