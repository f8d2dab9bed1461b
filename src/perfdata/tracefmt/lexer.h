// SPDX-License-Identifier: GPL-2.0-or-later
// Splits the C of a "print fmt" into tokens. Copy a lexer to look ahead.
#pragma once

#include "base/text.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_SIGN };

// The current token. Start from `{ .start = source }` and advance once.
struct lexer {
	enum token_kind kind;
	const char *start;
	size_t length;
};

void lexer_advance(struct lexer *lexer);
// Appends the value of the current string or character literal.
void lexer_unquote(const struct lexer *lexer, struct text *value);

static inline bool lexer_is(const struct lexer *lexer, const char *token)
{
	return !strncmp(lexer->start, token, lexer->length) && !token[lexer->length];
}

// Steps over the current token if it is `token`.
static inline bool lexer_accept(struct lexer *lexer, const char *token)
{
	if (!lexer_is(lexer, token))
		return false;
	lexer_advance(lexer);
	return true;
}
