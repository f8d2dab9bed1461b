// SPDX-License-Identifier: GPL-2.0-or-later
// Wraps a generated function in an ELF file of its own, for tools that read no jitdump files.
#pragma once

#include "binary/jit/jit_function.h"

// Both the offset and the address of the code, which comes after all the headers.
#define JIT_ELF_CODE_OFFSET 1024

// Fills an empty text with the code, a symbol, and the lines and unwind tables if there are any.
// Returns the file's build id. The function has been completed.
struct build_id jit_elf_write(const struct jit_function *function, u16 machine, struct text *file);
// How much has to be mapped for the unwind tables to be in reach too.
u64 jit_elf_unwound_size(const struct jit_function *function);
