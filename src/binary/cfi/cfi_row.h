// SPDX-License-Identifier: GPL-2.0-or-later
// Runs an entry's instructions to learn where, at one address, the caller's registers are.
#pragma once

#include "binary/cfi/cfi_table.h"

// The general registers and the program counter of every architecture that is unwound.
#define CFI_REGISTER_COUNT 33

// The CFA, or canonical frame address, is the stack pointer as it was before the call.
enum cfi_rule_kind {
	CFI_SAME_VALUE,
	CFI_UNDEFINED,
	// Saved at CFA + offset.
	CFI_AT_OFFSET,
	// It is CFA + offset.
	CFI_IS_OFFSET,
	// It is register `base` + offset.
	CFI_IS_REGISTER,
	// For these two, `offset` is the expression's place in the row's `section`.
	CFI_AT_EXPRESSION,
	CFI_IS_EXPRESSION,
};

struct cfi_rule {
	u8 kind;
	u8 base;
	s32 offset;
};

struct cfi_rules {
	struct cfi_rule cfa;
	struct cfi_rule registers[CFI_REGISTER_COUNT];
};

struct cfi_row {
	struct cfi_rules rules;
	u8 return_register;
	// The "caller" was interrupted, so its address is not a return address.
	bool is_signal_frame;
	struct cursor section;
};

// False if the instructions are damaged.
bool cfi_row_at(const struct cfi_entry *entry, u64 address, struct cfi_row *row);
struct cursor cfi_row_expression(const struct cfi_row *row, const struct cfi_rule *rule);
