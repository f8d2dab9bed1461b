// SPDX-License-Identifier: GPL-2.0-or-later
// What turns one kind of machine's bytes into instructions. It does not care where they are from.
#pragma once

#include "base/error.h"
#include "binary/disassembly/instruction.h"

enum syntax { SYNTAX_ATT, SYNTAX_INTEL };

struct decoder {
	// `machine` is an EM_* number.
	struct error *(*create)(u16 machine, enum syntax syntax, void **state);
	// These two take the start of `bytes`, which are not empty, and never fail: what is not an
	// instruction is given as data. The first only measures it.
	size_t (*skip)(void *state, struct bytes bytes);
	// `instruction` has only its address, and `text` is empty.
	void (*decode)(void *state, struct bytes bytes, struct instruction *instruction,
		       struct text *text);
	void (*destroy)(void *state);
};

extern const struct decoder x86_decoder;
extern const struct decoder aarch64_decoder;
