// SPDX-License-Identifier: GPL-2.0-or-later
// What is known of a task's registers and stack in one frame.
#pragma once

#include "binary/cfi/cfi_row.h"

// How an attempt to find a value, or a whole frame, ended.
enum frame_outcome {
	FRAME_FOUND,
	// There is no caller.
	FRAME_OUTERMOST,
	// It needs memory that is not in the stack copy.
	FRAME_PAST_STACK,
	// It needs a register whose value is not known.
	FRAME_UNKNOWN_REGISTER,
	FRAME_NO_RULE,
};

struct frame_state {
	// By DWARF number.
	u64 registers[CFI_REGISTER_COUNT];
	// One bit for each register.
	u64 known;
	struct bytes stack;
	u64 stack_address;
	u8 word_size;
	bool swap;
};

static inline bool frame_has_register(const struct frame_state *frame, u64 number)
{
	return number < CFI_REGISTER_COUNT && frame->known & BIT(number);
}

static inline void frame_set_register(struct frame_state *frame, u8 number, u64 value)
{
	frame->registers[number] = value;
	frame->known |= BIT(number);
}

// Reads an unsigned number of `size` bytes from the stack copy.
static inline bool frame_read(const struct frame_state *frame, u64 address, u8 size, u64 *value)
{
	struct cursor stack = cursor_over(frame->stack.data, frame->stack.size, frame->swap);

	cursor_take(&stack, address - frame->stack_address);
	*value = likely(size == sizeof(u64)) ? cursor_u64(&stack) : cursor_unsigned(&stack, size);
	return !stack.overrun;
}
