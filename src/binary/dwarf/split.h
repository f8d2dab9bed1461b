// SPDX-License-Identifier: GPL-2.0-or-later
// Split DWARF: the binary has only a skeleton of each unit, and the rest is in a .dwo file of its
// own, or with all the others in a package (.dwp). For one thread at a time.
#pragma once

#include "binary/dwarf/dwarf_file.h"
#include "binary/search/search.h"

// Zeroed, apart from the first two members.
struct split_files {
	const struct search_context *search;
	// The recorded path of the binary.
	const char *binary;

	bool has_sought_package;
	struct dwarf_file *package;
	VECTOR(struct dwarf_file *) files;
	VECTOR(struct elf_file *) elf_files;
};

// The unit that has the entries of `unit`, open: its split unit, if it is a skeleton and that is
// found, and otherwise itself.
const struct dwarf_unit *split_files_complete(struct split_files *split,
					      const struct dwarf_unit *unit);
void split_files_deinit(struct split_files *split);
