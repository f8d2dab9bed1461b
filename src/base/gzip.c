// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/gzip.h"

#include <libdeflate.h>

#include "base/alloc.h"

// Higher levels take several times as long to save a tenth.
#define LEVEL 2

void text_append_gzipped(struct text *text, const void *data, size_t size)
{
	// As everywhere else, running out of memory ends the program.
	libdeflate_set_memory_allocator(xmalloc, free);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
	size_t room = libdeflate_gzip_compress_bound(compressor, size);
	char *end = text_reserve(text, room);

	text->size += libdeflate_gzip_compress(compressor, data, size, end, room);
	libdeflate_free_compressor(compressor);
}
