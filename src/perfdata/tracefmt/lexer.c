// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/tracefmt/lexer.h"

#include <ctype.h>

#include "base/parse.h"

static size_t word_length(const char *start)
{
	size_t length = 0;

	while (isalnum((u8)start[length]) || start[length] == '_')
		length++;
	return length;
}

// With both quotes; 0 if the closing one is missing.
static size_t literal_length(const char *start)
{
	for (size_t i = 1; start[i]; i++) {
		if (start[i] == start[0])
			return i + 1;
		if (start[i] == '\\' && start[i + 1])
			i++;
	}
	return 0;
}

static size_t sign_length(const char *start)
{
	static const char *const pairs[] = { "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||" };

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (starts_with(start, pairs[i]))
			return 2;
	return 1;
}

void lexer_advance(struct lexer *lexer)
{
	const char *start = lexer->start + lexer->length;
	size_t length;

	start += strspn(start, " \t\r\n");
	if (!*start)
		*lexer = (struct lexer){ TOKEN_END, start, 0 };
	else if ((length = word_length(start)))
		*lexer = (struct lexer){ isdigit((u8)*start) ? TOKEN_NUMBER : TOKEN_WORD, start,
					 length };
	else if (strchr("\"'", *start) && (length = literal_length(start)))
		*lexer = (struct lexer){ *start == '"' ? TOKEN_STRING : TOKEN_CHARACTER, start,
					 length };
	else
		*lexer = (struct lexer){ TOKEN_SIGN, start, sign_length(start) };
}

static char unescape(char letter)
{
	switch (letter) {
	case 'n':
		return '\n';
	case 't':
		return '\t';
	case 'r':
		return '\r';
	case '0':
		return '\0';
	default:
		return letter;
	}
}

void lexer_unquote(const struct lexer *lexer, struct text *value)
{
	const char *closing = lexer->start + lexer->length - 1;

	for (const char *next = lexer->start + 1; next < closing; next++)
		text_append_char(value, *next == '\\' ? unescape(*++next) : *next);
}
