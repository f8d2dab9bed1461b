// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/error.h"

#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define FORMAT_ARGUMENTS(format)                              \
	({                                                    \
		va_list arguments;                            \
		va_start(arguments, format);                  \
		char *result = xvasprintf(format, arguments); \
		va_end(arguments);                            \
		result;                                       \
	})

static struct error *error_adopt(char *message, int code)
{
	struct error *error = xmalloc(sizeof(*error));

	*error = (struct error){ .message = message, .code = code };
	return error;
}

static struct error *error_reword(struct error *error, char *message)
{
	free(error->message);
	error->message = message;
	return error;
}

struct error *error_create(const char *format, ...)
{
	return error_adopt(FORMAT_ARGUMENTS(format), 0);
}

struct error *error_from_errno(int code, const char *format, ...)
{
	AUTO_FREE char *context = FORMAT_ARGUMENTS(format);

	return error_adopt(xasprintf("%s: %s", context, strerror(code)), code);
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO_FREE char *context = FORMAT_ARGUMENTS(format);

	return error_reword(error, xasprintf("%s: %s", context, error->message));
}

struct error *error_hint(struct error *error, const char *format, ...)
{
	if (!error)
		return NULL;
	AUTO_FREE char *hint = FORMAT_ARGUMENTS(format);

	return error_reword(error, xasprintf("%s\n%s", error->message, hint));
}

struct error *error_first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error_destroy(second);
	return first;
}

void error_destroy(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error);
}

// Messages quote file and symbol names, which must not reach the terminal as control codes.
static void report(const char *prefix, const char *message)
{
	AUTO_TEXT lines = { 0 };

	text_append_string(&lines, prefix);
	for (;;) {
		size_t length = strcspn(message, "\n");

		text_append_escaped(&lines, message, length);
		text_append_char(&lines, '\n');
		if (!message[length])
			break;
		message += length + 1;
	}
	fwrite(lines.data, 1, lines.size, stderr);
}

void error_report(struct error *error)
{
	report(error->is_preformatted ? "" : "perch: ", error->message);
	error_destroy(error);
}

void warning_report(const char *format, ...)
{
	AUTO_FREE char *message = FORMAT_ARGUMENTS(format);

	report("perch: warning: ", message);
}
