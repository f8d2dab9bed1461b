// SPDX-License-Identifier: GPL-2.0-or-later
// Gives the contents of the debugging sections, which may be compressed or await relocation.
#pragma once

#include "binary/elf/elf_file.h"

// The section `name`, which begins ".debug_", or its ".zdebug_" form. NULL if there is none.
const struct elf_section *elf_debug_section(const struct elf_file *file, const char *name);
// Empty if there is no such section, or it is damaged. Any copy that is made goes in `storage`.
struct bytes elf_debug_section_read(const struct elf_file *file, const char *name,
				    struct arena *storage);
