// SPDX-License-Identifier: GPL-2.0-or-later
// The vDSO that a 64-bit x86 kernel gives to 32-bit programs.
#pragma once

#include "binary/elf/elf_file.h"

#define COMPAT_VDSO_NAME "[vdso32]"

// Whether the vDSO mapped at `address` is that one, and not the one that this process has.
static inline bool compat_vdso_is_at(u64 address)
{
	return sizeof(long) > sizeof(u32) && address <= UINT32_MAX;
}

// NULL if the running kernel has none, or was built without CONFIG_CHECKPOINT_RESTORE.
struct elf_file *compat_vdso_open(void);
