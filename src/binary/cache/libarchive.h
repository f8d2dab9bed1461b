// SPDX-License-Identifier: GPL-2.0-or-later
// libarchive brings a dozen other libraries with it, so it is loaded only when it is needed.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

// Without their prefix, "archive_".
// clang-format off
#define LIBARCHIVE_FUNCTIONS(each) \
	each(entry_copy_pathname) \
	each(entry_copy_symlink) \
	each(entry_filetype) \
	each(entry_free) \
	each(entry_hardlink) \
	each(entry_new) \
	each(entry_pathname) \
	each(entry_set_mode) \
	each(entry_set_mtime) \
	each(entry_set_size) \
	each(entry_size) \
	each(error_string) \
	each(read_data) \
	each(read_free) \
	each(read_new) \
	each(read_next_header) \
	each(read_open_fd) \
	each(read_support_filter_bzip2) \
	each(read_support_format_tar) \
	each(write_add_filter_bzip2) \
	each(write_close) \
	each(write_data) \
	each(write_free) \
	each(write_header) \
	each(write_new) \
	each(write_open_fd) \
	each(write_set_bytes_in_last_block) \
	each(write_set_format_gnutar)
// clang-format on
#define LIBARCHIVE_DECLARE(name) __typeof__(archive_##name) *(name);

struct libarchive {
	LIBARCHIVE_FUNCTIONS(LIBARCHIVE_DECLARE)
	__typeof__(archive_errno) *error_code;
};

struct error *libarchive_load(struct libarchive *lib) MUST_CHECK;
