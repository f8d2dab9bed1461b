// SPDX-License-Identifier: GPL-2.0-or-later
// Names the stubs of the procedure linkage table. Linkers lay them out in many ways, so each is
// decoded to find the slot that it jumps through, and named after that slot's relocation.
#pragma once

#include "base/parse.h"
#include "binary/elf/elf_file.h"
#include "binary/symbols/symbol_table.h"

static inline bool elf_section_is_plt(const struct elf_section *section)
{
	return starts_with(section->name, ".plt") || !strcmp(section->name, ".iplt");
}

bool elf_plt_holds(const struct elf_file *file, u64 address);
// How many words are on top of the return address, before the instruction at `address` of a stub.
u8 elf_plt_words_pushed(const struct elf_file *file, u64 address);
// Where the code at `address` goes, if all that it does is jump, on x86-64. Otherwise 0.
u64 elf_x86_jump_target(const struct elf_file *file, u64 address);
// Fills `stubs`, each under the name of its target. `symbols` names the targets that are
// indirect functions of the same file.
void elf_plt_read(struct symbol_table *stubs, const struct elf_file *file,
		  const struct symbol_table *symbols);
