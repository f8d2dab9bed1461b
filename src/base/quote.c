// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/quote.h"

// Appends escaped text, with `mark` before each of the `special` characters.
static void append_marked(struct text *text, const char *string, size_t size, const char *special,
			  char mark)
{
	size_t start = text->size, marks = 0;

	text_append_escaped(text, string, size);
	for (const char *next = text_string(text) + start; (next = strpbrk(next, special)); next++)
		marks++;
	text_reserve(text, marks);
	const char *from = text->data + text->size;

	text->size += marks;
	for (char *to = text->data + text->size; to > from;) {
		*--to = *--from;
		if (strchr(special, *from))
			*--to = mark;
	}
}

void text_append_json_text(struct text *text, const char *string, size_t size)
{
	text_append_char(text, '"');
	for (const char *end = string + size; string < end;) {
		const char *control = string;

		while (control < end && (u8)*control >= ' ')
			control++;
		append_marked(text, string, control - string, "\"\\", '\\');
		if (control == end)
			break;
		text_append_string(text, "\\u");
		text_append_hex_digits(text, *control, 4);
		string = control + 1;
	}
	text_append_char(text, '"');
}

void text_append_json_string(struct text *text, const char *string)
{
	text_append_json_text(text, string, strlen(string));
}

void text_append_csv_field(struct text *text, const char *string, const char *separator)
{
	AUTO_TEXT field = { 0 };

	append_marked(&field, string, strlen(string), "\"", '"');
	const char *contents = text_string(&field);

	text_printf(text, strchr(contents, '"') || strstr(contents, separator) ? "\"%s\"" : "%s",
		    contents);
}

void text_append_xml(struct text *text, const char *string)
{
	for (;;) {
		size_t length = strcspn(string, "&<>");

		text_append_escaped(text, string, length);
		if (!string[length])
			break;
		text_printf(text, "&#%d;", string[length]);
		string += length + 1;
	}
}

void text_append_base64(struct text *text, const void *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	const u8 *bytes = data;

	for (size_t done = 0; done < size; done += 3) {
		size_t count = MIN(size - done, (size_t)3);
		u32 group = 0;

		for (size_t i = 0; i < count; i++)
			group |= bytes[done + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			text_append_char(text,
					 i <= count ? digits[group >> (18 - 6 * i) & 63] : '=');
	}
}

void text_append_shell_word(struct text *text, const char *string)
{
	bool needs_quotes = !*string || strpbrk(string, " !\"#$&'()*;<>?[\\]^`{|}~");

	text_append_repeated(text, '\'', needs_quotes);
	for (;;) {
		size_t length = strcspn(string, "'");

		text_append_escaped(text, string, length);
		if (!string[length])
			break;
		text_append_string(text, "'\\''");
		string += length + 1;
	}
	text_append_repeated(text, '\'', needs_quotes);
}

void text_append_shell_words(struct text *text, const struct string_list *words)
{
	vector_for_each(word, words) {
		text_append_repeated(text, ' ', word != words->items);
		text_append_shell_word(text, *word);
	}
}
