// SPDX-License-Identifier: GPL-2.0-or-later
// The arguments of a "print fmt": C expressions over a payload's fields, as typed trees.
// Evaluating one never fails and never reads outside the payload.
#pragma once

#include "base/container/arena.h"
#include "perfdata/tracefmt/field.h"
#include "perfdata/tracefmt/lexer.h"

enum operation {
	OP_NUMBER,
	OP_STRING,
	// "REC", before its "->".
	OP_RECORD,
	OP_FIELD,
	OP_LENGTH,
	OP_INDEX,
	OP_CAST,
	OP_CONDITIONAL,

	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_ADD,
	OP_SUBTRACT,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_AND,
	OP_XOR,
	OP_OR,

	// These give a truth value.
	OP_LESS,
	OP_GREATER,
	OP_LESS_OR_EQUAL,
	OP_GREATER_OR_EQUAL,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_BOTH,
	OP_EITHER,

	// The kernel's helpers, which give text.
	OP_FLAGS,
	OP_SYMBOLIC,
	OP_HEX,
	OP_HEX_STRING,
	OP_ARRAY,
	OP_DYNAMIC_ARRAY,
	OP_BITMASK,
};

// A row of the table of __print_flags() or __print_symbolic().
struct value_name {
	u64 value;
	const char *name;
};

struct expression {
	enum operation operation;
	struct integer_type type;
	// What indexing it gives.
	struct integer_type element;
	// It depends on a name that only the kernel's compiler knew, for which zero stands.
	bool is_guess;
	u16 height;
	const struct expression *operands[3];
	union {
		u64 number;
		const char *string;
		const struct field *field;
		struct {
			const struct value_name *items;
			size_t count;
		} names;
	};
};

struct expression_parser {
	struct lexer lexer;
	struct field_list fields;
	u8 long_size;
	struct arena *storage;
	// Once set, it stays set, and what was parsed means nothing.
	bool failed;
	unsigned depth;
};

// Parses up to the next comma outside brackets, folding constants. Never NULL.
const struct expression *expression_parse(struct expression_parser *parser);

// expression_number() for anything but a field.
u64 expression_calculate(const struct expression *expression, const struct payload *payload);

static inline u64 expression_number(const struct expression *expression,
				    const struct payload *payload)
{
	if (expression->operation == OP_FIELD)
		return field_number(expression->field, payload);
	return expression_calculate(expression, payload);
}

// The part of the payload that it points to; empty if it points elsewhere.
struct bytes expression_bytes(const struct expression *expression, const struct payload *payload);
// Prints it as "%s" would, taking at most `limit` bytes of a string.
void expression_print(const struct expression *expression, const struct payload *payload,
		      size_t limit, struct text *out);
