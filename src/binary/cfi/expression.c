// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/cfi/expression.h"

#include "binary/dwarf/encoding.h"

#define STACK_SIZE 64
// Expressions can branch backwards.
#define MOST_STEPS 1000

struct evaluation {
	const struct frame_state *frame;
	const u8 *start;
	struct cursor code;
	u64 stack[STACK_SIZE];
	size_t depth;
	enum frame_outcome outcome;
};

static void fail(struct evaluation *run, enum frame_outcome outcome)
{
	if (run->outcome == FRAME_FOUND)
		run->outcome = outcome;
}

// Values have the size of an address.
static void push(struct evaluation *run, u64 value)
{
	if (run->depth == STACK_SIZE)
		fail(run, FRAME_NO_RULE);
	else
		run->stack[run->depth++] = run->frame->word_size == 4 ? (u32)value : value;
}

static u64 peek(struct evaluation *run, size_t below_top)
{
	if (below_top < run->depth)
		return run->stack[run->depth - 1 - below_top];
	fail(run, FRAME_NO_RULE);
	return 0;
}

static u64 pop(struct evaluation *run)
{
	u64 value = peek(run, 0);

	run->depth -= run->depth > 0;
	return value;
}

static s64 as_signed(const struct evaluation *run, u64 value)
{
	return run->frame->word_size == 4 ? (s32)value : (s64)value;
}

static void push_register_plus_offset(struct evaluation *run, u64 number)
{
	s64 offset = cursor_sleb128(&run->code);

	if (frame_has_register(run->frame, number))
		push(run, run->frame->registers[number] + offset);
	else
		fail(run, FRAME_UNKNOWN_REGISTER);
}

static void dereference(struct evaluation *run, u8 size)
{
	u64 value;

	if (!frame_read(run->frame, pop(run), size, &value))
		fail(run, FRAME_PAST_STACK);
	push(run, value);
}

// The constants come in pairs, unsigned then signed, of 1, 2, 4 and 8 bytes.
static void push_constant(struct evaluation *run, unsigned variant)
{
	unsigned size = 1 << variant / 2, spare_bits = 64 - size * 8;
	u64 value = cursor_unsigned(&run->code, size);

	push(run, variant % 2 ? (u64)((s64)(value << spare_bits) >> spare_bits) : value);
}

// Moves the top of the stack below the `count` values under it.
static void bury(struct evaluation *run, size_t count)
{
	u64 top = peek(run, 0);

	if (count >= run->depth) {
		fail(run, FRAME_NO_RULE);
		return;
	}
	u64 *bottom = &run->stack[run->depth - 1 - count];

	memmove(bottom + 1, bottom, count * sizeof(u64));
	*bottom = top;
}

static void branch(struct evaluation *run, bool is_taken)
{
	s16 distance = cursor_u16(&run->code);
	s64 target = run->code.position - run->start + distance;

	if (!is_taken)
		return;
	run->code.position = run->start;
	cursor_take(&run->code, target);
}

static u64 divide(struct evaluation *run, u8 opcode, u64 left, u64 right)
{
	if (!right) {
		fail(run, FRAME_NO_RULE);
		return 0;
	}
	if (opcode == DW_OP_mod)
		return left % right;
	// Dividing the least number by -1 would trap.
	return as_signed(run, right) == -1 ? -left :
					     (u64)(as_signed(run, left) / as_signed(run, right));
}

static u64 combine(struct evaluation *run, u8 opcode, u64 left, u64 right)
{
	int order = COMPARE(as_signed(run, left), as_signed(run, right));

	switch (opcode) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_div:
	case DW_OP_mod:
		return divide(run, opcode, left, right);
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_shra:
		return as_signed(run, left) >> MIN(right, UINT64_C(63));
	case DW_OP_eq:
		return order == 0;
	case DW_OP_ne:
		return order != 0;
	case DW_OP_lt:
		return order < 0;
	case DW_OP_le:
		return order <= 0;
	case DW_OP_gt:
		return order > 0;
	case DW_OP_ge:
		return order >= 0;
	default:
		fail(run, FRAME_NO_RULE);
		return 0;
	}
}

static void run_arithmetic(struct evaluation *run, u8 opcode)
{
	u64 top = pop(run);

	if (opcode == DW_OP_plus_uconst)
		push(run, top + cursor_uleb128(&run->code));
	else if (opcode == DW_OP_not)
		push(run, ~top);
	else if (opcode == DW_OP_neg || opcode == DW_OP_abs)
		push(run, opcode == DW_OP_neg || as_signed(run, top) < 0 ? -top : top);
	else
		push(run, combine(run, opcode, pop(run), top));
}

static void run_operation(struct evaluation *run)
{
	u8 opcode = cursor_u8(&run->code);

	switch (opcode) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(run, opcode - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		push_constant(run, opcode - DW_OP_const1u);
		break;
	case DW_OP_constu:
		push(run, cursor_uleb128(&run->code));
		break;
	case DW_OP_consts:
		push(run, cursor_sleb128(&run->code));
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register_plus_offset(run, opcode - DW_OP_breg0);
		break;
	case DW_OP_bregx:
		push_register_plus_offset(run, cursor_uleb128(&run->code));
		break;
	case DW_OP_deref:
		dereference(run, run->frame->word_size);
		break;
	case DW_OP_deref_size:
		dereference(run, cursor_u8(&run->code));
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(run, peek(run, opcode == DW_OP_over));
		break;
	case DW_OP_pick:
		push(run, peek(run, cursor_u8(&run->code)));
		break;
	case DW_OP_drop:
		pop(run);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		bury(run, opcode == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		branch(run, opcode == DW_OP_skip || pop(run));
		break;
	case DW_OP_nop:
		break;
	default:
		run_arithmetic(run, opcode);
	}
}

enum frame_outcome expression_evaluate(struct cursor code, const struct frame_state *frame,
				       const u64 *first, u64 *result)
{
	struct evaluation run = { .frame = frame, .start = code.position, .code = code };

	if (first)
		push(&run, *first);
	for (int steps = 0; cursor_remaining(&run.code) && run.outcome == FRAME_FOUND; steps++) {
		run_operation(&run);
		if (run.code.overrun || steps == MOST_STEPS)
			fail(&run, FRAME_NO_RULE);
	}
	*result = pop(&run);
	return run.outcome;
}
