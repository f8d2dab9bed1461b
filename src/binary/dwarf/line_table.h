// SPDX-License-Identifier: GPL-2.0-or-later
// One unit's map from addresses to source files and lines.
#pragma once

#include "binary/dwarf/dwarf_file.h"
#include "binary/range_map.h"

struct line_row {
	u64 address;
	u32 file;
	u32 line;
};

// Rows for one unbroken stretch of code, in order of address.
struct line_sequence {
	size_t first_row;
	size_t row_count;
};

struct line_file {
	const char *name;
	u64 directory;
	// Of its contents; NULL if the compiler gave none.
	const u8 *md5;
	// Joined on first use.
	char *path;
};

struct line_files {
	VECTOR_OF(struct line_file);
};

// A zeroed table is empty.
struct line_table {
	// Of the compilation, or NULL.
	const char *working_directory;
	struct line_files directories;
	struct line_files files;
	VECTOR(struct line_row) rows;
	VECTOR(struct line_sequence) sequences;
	struct range_map sequence_by_address;
};

void line_table_read(struct line_table *table, const struct dwarf_unit *unit);
// NULL if there is no row for the address.
const struct line_row *line_table_find(const struct line_table *table, u64 address);
// NULL if there is no such file.
const char *line_table_path(struct line_table *table, u64 file);
// NULL if there is no such file, or if it has none.
const u8 *line_table_md5(const struct line_table *table, u64 file);
void line_table_deinit(struct line_table *table);
