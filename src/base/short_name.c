// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/short_name.h"

#include <ctype.h>

#include "base/parse.h"

#define ELLIPSIS "..."

static bool is_in_identifier(char character)
{
	return isalnum((u8)character) || character == '_' || (u8)character >= 0x80;
}

// The length of a C++ operator's name at `at` if it has an angle bracket, or else zero.
static size_t operator_length(const char *name, const char *at)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>",
					     "<=",  ">=",  "->",  "<",	 ">" };
	static const char keyword[] = "operator";

	if (!starts_with(at, keyword) || (at > name && is_in_identifier(at[-1])))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (starts_with(at + strlen(keyword), signs[i]))
			return strlen(keyword) + strlen(signs[i]);
	}
	return 0;
}

// After "::", brackets hold a Rust function's arguments, but also a Rust "<impl Type>", Java's
// "<init>" and Python's "<module>".
static bool is_turbofish(const char *inside)
{
	return !starts_with(inside, "impl ") &&
	       inside[strspn(inside, "abcdefghijklmnopqrstuvwxyz")] != '>';
}

static bool opens_arguments(const char *name, const char *at, const char *end_of_operator)
{
	if (*at == '[')
		return starts_with(at, "[go.shape.");
	if (*at != '<' || at == name)
		return false;
	if (at[-1] == ':')
		return at - name >= 2 && at[-2] == ':' && is_turbofish(at + 1);
	// "operator<< <char>"
	if (at[-1] == ' ')
		return at - 1 == end_of_operator;
	return at == end_of_operator || is_in_identifier(at[-1]) || strchr(")]}+-/%^&|!=", at[-1]);
}

// NULL if there is none. C++ puts the comparisons within arguments in parentheses.
static const char *closing_bracket(const char *name, const char *opening)
{
	char closing = *opening == '[' ? ']' : '>';
	size_t depth = 0, parentheses = 0;

	for (const char *at = opening; *at; at++) {
		size_t skipped = operator_length(name, at);

		if (skipped)
			at += skipped - 1;
		else if (*at == '(')
			parentheses++;
		else if (*at == ')')
			parentheses -= parentheses > 0;
		else if (parentheses || (*at == '>' && at[-1] == '-'))
			continue;
		else if (*at == *opening)
			depth++;
		else if (*at == closing && !--depth)
			return at;
	}
	return NULL;
}

void text_append_short_name(struct text *text, const char *name)
{
	const char *pending = name, *end_of_operator = NULL;

	for (const char *at = name; *at;) {
		size_t skipped = operator_length(name, at);

		if (skipped) {
			end_of_operator = at += skipped;
		} else if (opens_arguments(name, at, end_of_operator)) {
			const char *inside = at + 1;

			at = closing_bracket(name, at);
			if (!at)
				break;
			if ((size_t)(at - inside) > strlen(ELLIPSIS)) {
				text_append(text, pending, inside - pending);
				text_append_string(text, ELLIPSIS);
				pending = at;
			}
		} else {
			at++;
		}
	}
	text_append_string(text, pending);
}
