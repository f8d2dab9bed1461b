// SPDX-License-Identifier: GPL-2.0-or-later
// A function's instructions, decoded in this process or by objdump.
#pragma once

#include "base/container/arena.h"
#include "base/container/vector.h"
#include "binary/disassembly/code.h"
#include "binary/disassembly/instruction.h"

struct disassembly_settings {
	// A program to run instead of the built-in decoders, or NULL.
	const char *objdump;
	// As objdump's -M takes it, or NULL.
	const char *style;
};

// `end` is exclusive.
struct address_range {
	u64 start;
	u64 end;
};

// In ascending order, and apart.
struct address_ranges {
	VECTOR_OF(struct address_range);
};

// In order of address. A zeroed one is empty.
struct disassembly {
	VECTOR_OF(struct instruction);
	struct arena texts;
};

struct error *disassembly_settings_check(const struct disassembly_settings *settings) MUST_CHECK;

// Keeps the instructions that start in the `wanted` ranges, of which there is at least one.
struct error *disassembly_read(struct disassembly *disassembly, const struct code *code,
			       const struct address_ranges *wanted,
			       const struct disassembly_settings *settings) MUST_CHECK;
void disassembly_deinit(struct disassembly *disassembly);

// The instruction that has a byte at `address`, or NULL.
const struct instruction *disassembly_find(const struct disassembly *disassembly, u64 address);

// For those who fill one.
bool address_ranges_contain(const struct address_ranges *ranges, u64 address);
void disassembly_add(struct disassembly *disassembly, struct instruction instruction,
		     const struct text *text);
