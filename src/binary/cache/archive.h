// SPDX-License-Identifier: GPL-2.0-or-later
// An archive is a part of a build-id cache as a bzip2 tarball, so tar can unpack it too.
#pragma once

#include "base/container/interner.h"
#include "binary/cache/belongings.h"
#include "binary/cache/libarchive.h"

struct archive_writer {
	struct libarchive lib;
	struct archive *tar;
	// For messages.
	const char *name;
	// The ids that have an entry.
	struct interner ids;
	u64 file_count;
};

// Needs archive_writer_deinit() even after an error.
struct error *archive_writer_init(struct archive_writer *writer, int fd, const char *name)
	MUST_CHECK;
// Adds one entry and its link, unless the archive has that build already.
struct error *archive_writer_add(struct archive_writer *writer, const struct belongings *belongings)
	MUST_CHECK;
struct error *archive_writer_finish(struct archive_writer *writer) MUST_CHECK;
void archive_writer_deinit(struct archive_writer *writer);

// Stores the files of an archive, which may be perf's or anyone's, in the cache at `root`. Its
// links are made anew, never taken on trust. `path` may be "-".
struct error *archive_unpack(const char *path, const char *root, u64 *file_count) MUST_CHECK;
