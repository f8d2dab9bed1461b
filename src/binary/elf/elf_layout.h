// SPDX-License-Identifier: GPL-2.0-or-later
// Supplies the layout of the two kinds of file that do not state theirs: a kernel module, whose
// sections have no addresses, and a separate debug file, whose segments have no file offsets.
#pragma once

#include "binary/elf/elf_file.h"

// Where a module's code is taken to be loaded. The sections that get no place stay at 0, and
// nothing in them reaches this far.
#define ELF_MODULE_BASE (UINT64_C(1) << 30)

// Gives addresses, and a segment each, to the code sections that stay loaded, as the kernel would.
void elf_layout_place_module(struct elf_file *file);
// A copy of `contents`, which are those of `section`, with that layout's addresses in them.
struct bytes elf_layout_relocate(const struct elf_file *file, const struct elf_section *section,
				 struct bytes contents, struct arena *storage);
// Gives a debug file's segments the offsets that they have in its binary.
void elf_layout_restore_offsets(struct elf_file *file);
