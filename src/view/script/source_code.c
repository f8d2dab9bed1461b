// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/script/source_code.h"

#include <sys/stat.h>

#include "base/file.h"

// One that cannot be read has no lines.
struct source_file {
	struct text contents;
	VECTOR(const char *) lines;
};

static void read_source(struct source_file *file, const char *path)
{
	struct stat status;

	// The path comes from a binary, and reading a device or a FIFO might never end.
	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return;
	error_destroy(file_read(path, &file->contents));
	text_string(&file->contents);
	for (char *rest = file->contents.data, *line; (line = strsep(&rest, "\n"));) {
		line[strcspn(line, "\r")] = '\0';
		vector_push(&file->lines, line);
	}
}

static const char *find_line(struct source_code *code, const struct source_frame *place)
{
	u32 id = interner_add(&code->paths, place->file, strlen(place->file));

	if (id == code->files.count) {
		vector_extend_to(&code->files, (size_t)id + 1);
		read_source(vector_last(&code->files), place->file);
	}
	const struct source_file *file = &code->files.items[id];

	return place->line && place->line <= file->lines.count ?
		       file->lines.items[place->line - 1] :
		       NULL;
}

static void append_keeping_tabs(const char *line, struct text *out)
{
	while (*line) {
		size_t length = strcspn(line, "\t");

		text_append_escaped(out, line, length);
		for (line += length; *line == '\t'; line++)
			text_append_char(out, '\t');
	}
}

void source_code_format(struct source_code *code, s32 tid, const struct frame *frame,
			struct text *out)
{
	if (!frame->module)
		return;
	struct source_frames source = module_find_source(frame->module, frame->offset);
	const char *line =
		source.count && source.items->file ? find_line(code, source.items) : NULL;

	if (!line || map_get_pointer(&code->last_lines, (u32)tid) == line)
		return;
	map_claim(&code->last_lines, (u32)tid)->pointer = (void *)line;
	text_append_char(out, '|');
	text_append_unsigned(out, source.items->line, -8);
	text_append_char(out, ' ');
	append_keeping_tabs(line, out);
	text_append_char(out, '\n');
}

void source_code_deinit(struct source_code *code)
{
	vector_for_each(file, &code->files) {
		text_deinit(&file->contents);
		vector_deinit(&file->lines);
	}
	vector_deinit(&code->files);
	interner_deinit(&code->paths);
	map_deinit(&code->last_lines);
}
