// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit/jit_function.h"

#include <ctype.h>
#include <elf.h>

#include "binary/address_array.h"
#include "binary/jit/java_name.h"
#include "binary/jit/jitdump_format.h"
#include "binary/symbols/demangle.h"

static bool is_plausible_path(const char *path)
{
	for (const char *character = path; *character; character++) {
		if (iscntrl((u8)*character))
			return false;
	}
	return *path;
}

// With `only_file` set, each name is taken to be that one, and just its length is stepped over.
static bool read_lines(struct jit_function *function, u64 shift, const char *only_file)
{
	struct cursor record =
		cursor_over(function->line_record.data, function->line_record.size, function->swap);
	u64 start = cursor_u64(&record) + shift;
	const char *file = only_file ?: "";

	function->lines.count = 0;
	for (u64 count = cursor_u64(&record); count; count--) {
		u64 offset = cursor_u64(&record) - start;
		u32 line = cursor_u32(&record);

		cursor_u32(&record); // discriminator
		cursor_take(&record, only_file ? strlen(only_file) : 0);
		const char *written = cursor_string(&record);

		if (!only_file && strcmp(written, JITDUMP_SAME_FILE))
			file = is_plausible_path(written) ? written : "";
		if (record.overrun || !*file || (only_file && *written) ||
		    offset > function->code.size)
			return false;
		vector_push(&function->lines,
			    (struct jit_line){ offset,
					       { .function = function->symbol.name,
						 .file = file,
						 .line = line } });
	}
	vector_sort_by_address(&function->lines);
	return true;
}

// Node 20 writes stray memory in place of most file names, though of the right length. Its
// functions are called "NAME FILE:LINE:COLUMN", which gives the file.
static bool salvage_lines(struct jit_function *function, u64 shift, struct arena *storage)
{
	const char *name = function->written_name, *blank = strchr(name, ' ');
	const char *column = strrchr(name, ':');
	const char *line = column ? memrchr(name, ':', column - name) : NULL;

	return blank && line && blank < line &&
	       read_lines(function, shift, arena_copy(storage, blank + 1, line - blank - 1));
}

void jit_function_complete(struct jit_function *function, bool demangles, u64 line_shift,
			   struct arena *storage)
{
	AUTO_TEXT name = { 0 };

	if (function->symbol.name)
		return;
	if (!demangles)
		text_append_string(&name, function->written_name);
	else if (!java_name_append(&name, function->written_name))
		demangle_append(&name, function->written_name);
	function->symbol.name = arena_copy_string(storage, text_string(&name));
	function->symbol.binding = STB_GLOBAL;
	if (function->line_record.size && !read_lines(function, line_shift, NULL) &&
	    !salvage_lines(function, line_shift, storage))
		vector_deinit(&function->lines);
}

void jit_function_deinit(struct jit_function *function)
{
	vector_deinit(&function->lines);
}

struct source_frames jit_function_find_source(const struct jit_function *function, u64 offset)
{
	const struct jit_line *line = vector_find_by_address(&function->lines, offset);

	if (!line || !line->source.line)
		return (struct source_frames){ 0 };
	return (struct source_frames){ &line->source, 1 };
}

bool jit_function_find_unwind_row(const struct jit_function *function, u8 word_size, u64 offset,
				  struct cfi_row *row)
{
	u64 address = function->address + offset;
	CLEANUP(cfi_table_deinit)
	struct cfi_table table = {
		.section = function->eh_frame,
		.address =
			function->address + ALIGN_UP(function->code.size, JIT_UNWINDING_ALIGNMENT),
		.is_eh_frame = true,
		.swap = function->swap,
		.word_size = word_size,
	};
	struct cfi_entry entry;

	cfi_table_build_index(&table);
	return cfi_table_find(&table, address, &entry) && cfi_row_at(&entry, address, row);
}
