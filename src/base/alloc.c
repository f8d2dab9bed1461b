// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

static void *require(void *memory)
{
	if (unlikely(!memory)) {
		fputs("perch: out of memory\n", stderr);
		quick_exit(1);
	}
	return memory;
}

void *xmalloc(size_t size)
{
	return require(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return require(calloc(count ?: 1, size ?: 1));
}

void *xcalloc_aligned(size_t count, size_t size)
{
	size_t total = ALIGN_UP(MAX(count * size, (size_t)1), CACHE_LINE);

	return memset(require(aligned_alloc(CACHE_LINE, total)), 0, total);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return require(reallocarray(old, count ?: 1, size ?: 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *string)
{
	return require(strdup(string));
}

char *xstrndup(const char *string, size_t limit)
{
	return require(strndup(string, limit));
}

char *xvasprintf(const char *format, va_list arguments)
{
	char *string;

	return require(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *xasprintf(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *string = xvasprintf(format, arguments);
	va_end(arguments);
	return string;
}
