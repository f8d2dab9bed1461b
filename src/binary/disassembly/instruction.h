// SPDX-License-Identifier: GPL-2.0-or-later
// One machine instruction, whichever decoder read it.
#pragma once

#include "base/text.h"

// objdump's operands start after this many columns of mnemonic, and a blank.
#define MNEMONIC_WIDTH 6

enum flow { FLOW_ONWARD, FLOW_JUMP, FLOW_CALL, FLOW_RETURN };

enum reference_kind {
	TARGET_NONE,
	// Where a jump or a call leads.
	TARGET_CODE,
	// Data, whose address had to be worked out: from the program counter, say.
	TARGET_DATA,
	// Data whose address is the last operand, as a jump's is.
	TARGET_LABEL,
	// A number that is worth a mention only if it turns out to be a symbol's address.
	TARGET_ABSOLUTE,
};

struct instruction {
	u64 address;
	u64 target;
	// The mnemonic and the operands, with no names. It is not escaped.
	const char *text;
	// The part of `text` that a name for the target can replace. It may be empty.
	u16 target_start;
	u16 target_end;
	u8 size;
	// An enum flow and an enum reference_kind.
	u8 flow;
	u8 target_kind;
};

// Pads the mnemonic, which is all that `text` holds so far.
static inline void instruction_begin_operands(struct text *text)
{
	text_append_repeated(text, ' ', MAX(MNEMONIC_WIDTH - (ptrdiff_t)text->size, 0) + 1);
}

// Says that the end of `text`, from `start` on, stands for `target`.
static inline void instruction_set_target(struct instruction *instruction, enum reference_kind kind,
					  u64 target, const struct text *text, size_t start)
{
	instruction->target_kind = kind;
	instruction->target = target;
	instruction->target_start = start;
	instruction->target_end = text->size;
}
