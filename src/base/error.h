// SPDX-License-Identifier: GPL-2.0-or-later
// The one error convention: a function that can fail returns `struct error *`, NULL on success.
// Whoever receives an error passes it on or destroys it.
#pragma once

#include "base/types.h"

struct error {
	// The cause, then the fix. May hold several lines; no final newline.
	char *message;
	// The errno behind it, or 0.
	int code;
	// The lines are aligned with each other, so the program's name is not put before them.
	bool is_preformatted;
};

#define MUST_CHECK __attribute__((warn_unused_result))
#define MAKES_ERROR __attribute__((warn_unused_result, returns_nonnull, cold))

// Returns from the calling function if `call` fails.
#define TRY(call)                                \
	do {                                     \
		struct error *failure_ = (call); \
		if (unlikely(failure_))          \
			return failure_;         \
	} while (0)

struct error *error_create(const char *format, ...) PRINTF_LIKE(1, 2) MAKES_ERROR;
// The message ends with ": " and the description of `code`.
struct error *error_from_errno(int code, const char *format, ...) PRINTF_LIKE(2, 3) MAKES_ERROR;
// Puts "context: " before the message. Passes NULL through.
struct error *error_wrap(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3) MUST_CHECK;
// Adds a line after the message, usually the fix. Passes NULL through.
struct error *error_hint(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3) MUST_CHECK;
// Keeps the earlier of two errors, either of which may be NULL.
struct error *error_first(struct error *first, struct error *second) MUST_CHECK;
void error_destroy(struct error *error);

// Writes the message to standard error and destroys the error.
void error_report(struct error *error);
// Writes "perch: warning: ..." to standard error, in one piece whichever thread calls.
void warning_report(const char *format, ...) PRINTF_LIKE(1, 2);
