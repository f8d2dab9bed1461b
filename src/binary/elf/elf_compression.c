// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/elf/elf_compression.h"

#include <libdeflate.h>

// Deflate cannot do better, so a header that claims more is damaged.
#define BEST_DEFLATE_RATIO 1032

struct bytes elf_section_inflate(const struct elf_file *file, const char *name,
				 struct arena *storage)
{
	const struct elf_section *section = elf_file_section(file, name);

	if (!section)
		return (struct bytes){ 0 };
	if (!(section->flags & SHF_COMPRESSED))
		return section->contents;
	struct cursor cursor = elf_file_cursor(file, section->contents);
	u32 method = cursor_u32(&cursor);

	cursor_take(&cursor, file->word_size - sizeof(u32)); // ch_reserved
	u64 size = cursor_unsigned(&cursor, file->word_size);

	cursor_take(&cursor, file->word_size); // ch_addralign
	if (method != ELFCOMPRESS_ZLIB || size / BEST_DEFLATE_RATIO >= cursor_remaining(&cursor))
		return (struct bytes){ 0 };
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	u8 *contents = arena_alloc(storage, size);
	bool is_whole = inflater && libdeflate_zlib_decompress(inflater, cursor.position,
							       cursor_remaining(&cursor), contents,
							       size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return (struct bytes){ contents, is_whole ? size : 0 };
}
