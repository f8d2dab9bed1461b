// SPDX-License-Identifier: GPL-2.0-or-later
// Answers what source code is at an address. A unit is indexed when an address first falls in it.
// For one thread at a time.
#pragma once

#include "binary/elf/elf_file.h"
#include "binary/module.h"

struct source_index *source_index_create(const struct elf_file *file, bool demangle);
void source_index_destroy(struct source_index *index);
// The frames live as long as the index.
struct source_frames source_index_find(struct source_index *index, u64 address);
