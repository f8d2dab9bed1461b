// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/search/common_file.h"

#include "binary/elf/elf_contents.h"

struct common_link {
	const char *name;
	struct build_id id;
};

// DWARF 5 has a section of its own for this, in both files. The checksum serves as a build id.
static struct common_link read_standard_link(const struct elf_file *file, struct arena *storage)
{
	struct cursor cursor =
		elf_file_cursor(file, elf_debug_section_read(file, ".debug_sup", storage));
	struct common_link link = { 0 };

	cursor_take(&cursor, sizeof(u16) + sizeof(u8)); // version, is_supplementary
	link.name = cursor_string(&cursor);
	struct cursor checksum = cursor_slice(&cursor, cursor_uleb128(&cursor));

	link.id = build_id_from_bytes(checksum.position, cursor_remaining(&checksum));
	return link;
}

// The name is empty if there is no link.
static struct common_link read_link(const struct elf_file *file, struct arena *storage)
{
	const struct elf_section *section = elf_file_section(file, ".gnu_debugaltlink");

	if (!section)
		return read_standard_link(file, storage);
	struct cursor cursor = elf_file_cursor(file, section->contents);
	const char *name = cursor_string(&cursor);

	return (struct common_link){ name, build_id_from_bytes(cursor.position,
							       cursor_remaining(&cursor)) };
}

// Frees `path`, which may be NULL.
static struct elf_file *open_if_linked(const struct common_link *link, char *path)
{
	CLEANUP(arena_deinit) struct arena storage = { 0 };
	struct elf_file *file = NULL;

	if (path)
		error_destroy(elf_file_open(path, &file));
	free(path);
	if (file && !file->build_id.size)
		file->build_id = read_standard_link(file, &storage).id;
	if (file && !file->damage && build_id_equal(&file->build_id, &link->id))
		return file;
	elf_file_destroy(file);
	return NULL;
}

static char *path_beside(const char *root, const char *file, const char *name)
{
	return xasprintf("%s%.*s%s", root, (int)(basename(file) - file), file, name);
}

struct error *common_file_open(const struct search_context *context, const char *binary,
			       const struct elf_file *debug, struct elf_file **common)
{
	CLEANUP(arena_deinit) struct arena storage = { 0 };
	const struct common_link link = read_link(debug, &storage);
	const char *root = context->settings.symfs ?: "";

	*common = NULL;
	if (!*link.name)
		return NULL;
	// A debug file is usually reached through a link in .build-id.
	AUTO_FREE char *real = realpath(debug->path, NULL);

	*common = FIRST_OF(
		open_if_linked(&link, link.name[0] == '/' ?
					      xasprintf("%s%s", root, link.name) :
					      path_beside("", real ?: debug->path, link.name)),
		open_if_linked(&link, path_beside(root, binary, link.name)),
		open_if_linked(&link, search_installed_debug_path(context, &link.id)),
		open_if_linked(&link,
			       search_cache_path(context,
						 &(struct module_identity){ .path = link.name,
									    .build_id = link.id },
						 CACHE_DEBUG)),
		open_if_linked(&link, debuginfod_fetch(context->debuginfod, &link.id,
						       DEBUGINFOD_DEBUG_FILE)));
	if (*common)
		return NULL;
	return error_create("%s, which %s refers to, is missing, damaged or from another build",
			    link.name, debug->path);
}
