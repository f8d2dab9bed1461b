// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a kernel's memory from /proc/kcore or from a copy of it. Neither is mapped: the first
// cannot be.
#pragma once

#include "binary/elf/elf_file.h"

#define KCORE_OF_RUNNING_KERNEL "/proc/kcore"

struct kcore {
	int fd;
	struct text start;
	// Only its headers.
	struct elf_file *elf;
};

struct error *kcore_open(const char *path, struct kcore **kcore) MUST_CHECK;
void kcore_destroy(struct kcore *kcore);
// Appends `size` bytes, or as many as there are to the end of their segment.
struct error *kcore_read(const struct kcore *kcore, u64 address, u64 size, struct text *bytes)
	MUST_CHECK;
