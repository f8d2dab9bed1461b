// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/record.h"

#include <sys/mman.h>
#include <unistd.h>

struct chunk *chunk_create(const struct chunk *shape)
{
	struct chunk *chunk = xcalloc_aligned(1, sizeof(*chunk));

	*chunk = *shape;
	chunk->references = 1;
	return chunk;
}

void chunk_evict(const struct chunk *chunk)
{
	if (chunk->kind != CHUNK_MAPPED)
		return;
	size_t slack = (uintptr_t)chunk->data % getpagesize();

	madvise(chunk->data - slack, chunk->size + slack, MADV_DONTNEED);
}

void chunk_release(struct chunk *chunk)
{
	if (!chunk || --chunk->references)
		return;
	if (chunk->kind == CHUNK_MAPPED)
		chunk_evict(chunk);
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
