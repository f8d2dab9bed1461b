// SPDX-License-Identifier: GPL-2.0-or-later
// Users' text inside JSON, CSV, XML and shell commands.
#pragma once

#include "base/parse.h"
#include "base/text.h"

// A JSON string with its quotes. A byte that is not part of printable UTF-8 reads back as "\xNN".
void text_append_json_string(struct text *text, const char *string);
void text_append_json_text(struct text *text, const char *string, size_t size);
// One field, escaped as for a terminal, and in quotes if it holds `separator` or a quote.
void text_append_csv_field(struct text *text, const char *string, const char *separator);
// For the content of an element, escaped as for a terminal too.
void text_append_xml(struct text *text, const char *string);
void text_append_base64(struct text *text, const void *data, size_t size);
// A word of a command that the user is advised to run, in quotes if the shell needs them.
void text_append_shell_word(struct text *text, const char *string);
void text_append_shell_words(struct text *text, const struct string_list *words);
