// SPDX-License-Identifier: GPL-2.0-or-later
// Names the stubs of the procedure linkage table. Linkers lay them out in many ways, so each is
// decoded to find the slot that it jumps through, and named after that slot's relocation.
#pragma once

#include "binary/elf/elf_file.h"
#include "binary/symbols/symbol_table.h"

bool elf_plt_holds(const struct elf_file *file, u64 address);
// Fills `stubs`, each under the name of its target. `symbols` names the targets that are
// indirect functions of the same file.
void elf_plt_read(struct symbol_table *stubs, const struct elf_file *file,
		  const struct symbol_table *symbols);
