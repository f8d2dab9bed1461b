// SPDX-License-Identifier: GPL-2.0-or-later
// Gives the contents of a section that may be compressed.
#pragma once

#include "binary/elf/elf_file.h"

// Empty if the file has no such section, or it is damaged. What is inflated goes in `storage`.
struct bytes elf_section_inflate(const struct elf_file *file, const char *name,
				 struct arena *storage);
