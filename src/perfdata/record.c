// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/record.h"

#include <sys/mman.h>
#include <unistd.h>

struct chunk *chunk_create(const struct chunk *shape)
{
	struct chunk *chunk = xcalloc_aligned(1, sizeof(*chunk));

	*chunk = *shape;
	chunk->references = 1;
	if (chunk->previous)
		chunk->previous->next = chunk;
	return chunk;
}

static void drop_pages(u8 *start, const u8 *end)
{
	start -= (uintptr_t)start % getpagesize();
	madvise(start, end - start, MADV_DONTNEED);
}

void chunk_evict(const struct chunk *chunk)
{
	if (chunk->kind == CHUNK_MAPPED)
		drop_pages(chunk->data, chunk->data + chunk->size);
}

// A fault in this chunk may have mapped pages of neighbours that had already gone, and nobody
// else would drop those.
static void unlink_mapped(struct chunk *chunk)
{
	struct chunk *previous = chunk->previous, *next = chunk->next;
	u8 *start = chunk->data - MIN(chunk->file_offset, (u64)LARGEST_FOLIO);
	u8 *end = chunk->data + chunk->size;

	if (previous) {
		previous->next = next;
		start = MAX(start, MIN(previous->data + previous->size, chunk->data));
	}
	if (next) {
		next->previous = previous;
		end = next->data - end > (ptrdiff_t)LARGEST_FOLIO ? end + LARGEST_FOLIO :
								    next->data;
	}
	drop_pages(start, end);
}

void chunk_release(struct chunk *chunk)
{
	if (!chunk || --chunk->references)
		return;
	if (chunk->kind == CHUNK_MAPPED)
		unlink_mapped(chunk);
	else
		free(chunk->data);
	free(chunk);
}

u64 record_file_offset(const struct record *record)
{
	const struct chunk *chunk = record->chunk;

	if (chunk->kind == CHUNK_DECOMPRESSED)
		return chunk->file_offset;
	return chunk->file_offset + (record->data - chunk->data);
}

struct error *damage_at(const char *file_name, u64 offset, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *problem = xvasprintf(format, arguments);
	va_end(arguments);
	return error_create("%s is damaged at byte offset %" PRIu64 " (%#" PRIx64 "): %s\n"
			    "Copy it again from where it was made, or record again.",
			    file_name, offset, offset, problem);
}

struct error *damage_from(struct error *cause, const char *file_name, u64 offset)
{
	struct error *error = damage_at(file_name, offset, "%s", cause->message);

	error_destroy(cause);
	return error;
}

struct error *record_damage(const struct record *record, const char *problem)
{
	return damage_at(record->chunk->file_name, record_file_offset(record),
			 "a%s record of type %u and size %u %s",
			 record->chunk->kind == CHUNK_DECOMPRESSED ? " compressed" : "",
			 record->type, record->size, problem);
}
