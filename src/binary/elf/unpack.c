// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/elf/unpack.h"

#include "binary/cache/libarchive.h"

#define READ_SIZE ((size_t)256 << 10)
#define LARGEST_GIB 1

static struct error *describe_failure(const struct libarchive *lib, struct archive *reader)
{
	return error_create("%s", lib->archive_error_string(reader) ?: "it is cut short");
}

static struct error *read_all(const struct libarchive *lib, struct archive *reader,
			      struct bytes packed, struct text *contents)
{
	struct archive_entry *entry;

	lib->archive_read_support_filter_gzip(reader);
	lib->archive_read_support_filter_xz(reader);
	lib->archive_read_support_filter_zstd(reader);
	lib->archive_read_support_format_raw(reader);
	if (lib->archive_read_open_memory(reader, packed.data, packed.size) ||
	    lib->archive_read_next_header(reader, &entry))
		return describe_failure(lib, reader);
	while (contents->size >> 30 < LARGEST_GIB) {
		ssize_t got = lib->archive_read_data(reader, text_reserve(contents, READ_SIZE),
						     READ_SIZE);

		if (got <= 0)
			return got ? describe_failure(lib, reader) : NULL;
		contents->size += got;
	}
	return error_create("it holds more than %d GiB", LARGEST_GIB);
}

struct error *unpack(struct bytes packed, struct text *contents)
{
	struct libarchive lib;

	TRY(libarchive_load(&lib));
	struct archive *reader = lib.archive_read_new();
	struct error *error = read_all(&lib, reader, packed, contents);

	lib.archive_read_free(reader);
	return error;
}
