// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/tracefmt/expression.h"

static u64 operand_number(const struct expression *expression, size_t operand,
			  const struct payload *payload)
{
	return expression_number(expression->operands[operand], payload);
}

static const struct expression *chosen_branch(const struct expression *conditional,
					      const struct payload *payload)
{
	return conditional->operands[operand_number(conditional, 0, payload) ? 1 : 2];
}

// Division by zero gives zero.
static u64 divide(u64 left, u64 right, bool is_signed)
{
	if (!right)
		return 0;
	if (!is_signed)
		return left / right;
	return (s64)right == -1 ? -left : (u64)((s64)left / (s64)right);
}

static u64 calculate(enum operation operation, u64 left, u64 right, bool is_signed)
{
	int order = is_signed ? COMPARE((s64)left, (s64)right) : COMPARE(left, right);

	switch (operation) {
	case OP_MULTIPLY:
		return left * right;
	case OP_DIVIDE:
		return divide(left, right, is_signed);
	case OP_REMAINDER:
		return left - divide(left, right, is_signed) * right;
	case OP_ADD:
		return left + right;
	case OP_SUBTRACT:
		return left - right;
	case OP_SHIFT_LEFT:
		return left << right % 64;
	case OP_SHIFT_RIGHT:
		return is_signed ? (u64)((s64)left >> right % 64) : left >> right % 64;
	case OP_AND:
		return left & right;
	case OP_XOR:
		return left ^ right;
	case OP_OR:
		return left | right;
	case OP_LESS:
		return order < 0;
	case OP_GREATER:
		return order > 0;
	case OP_LESS_OR_EQUAL:
		return order <= 0;
	case OP_GREATER_OR_EQUAL:
		return order >= 0;
	case OP_EQUAL:
		return order == 0;
	case OP_UNEQUAL:
		return order != 0;
	case OP_BOTH:
		return left && right;
	default:
		return left || right;
	}
}

static u64 binary_number(const struct expression *expression, const struct payload *payload)
{
	struct integer_type type = expression->type;

	if (expression->operation >= OP_LESS)
		type = integer_type_common(expression->operands[0]->type,
					   expression->operands[1]->type);
	u64 left = integer_convert(operand_number(expression, 0, payload), type);
	u64 right = integer_convert(operand_number(expression, 1, payload), type);

	return calculate(expression->operation, left, right, type.is_signed);
}

static u64 unconverted_number(const struct expression *expression, const struct payload *payload)
{
	switch (expression->operation) {
	case OP_NUMBER:
		return expression->number;
	case OP_LENGTH:
		return expression_bytes(expression->operands[0], payload).size;
	case OP_INDEX:
		return payload_load(payload, expression_bytes(expression->operands[0], payload),
				    operand_number(expression, 1, payload) * expression->type.size,
				    expression->type.size);
	case OP_CAST:
		return operand_number(expression, 0, payload);
	case OP_CONDITIONAL:
		return expression_number(chosen_branch(expression, payload), payload);
	case OP_MULTIPLY ... OP_EITHER:
		return binary_number(expression, payload);
	default:
		return 0;
	}
}

u64 expression_calculate(const struct expression *expression, const struct payload *payload)
{
	return integer_convert(unconverted_number(expression, payload), expression->type);
}

struct bytes expression_bytes(const struct expression *expression, const struct payload *payload)
{
	switch (expression->operation) {
	case OP_FIELD:
		return field_bytes(expression->field, payload);
	case OP_CAST:
		return expression_bytes(expression->operands[0], payload);
	case OP_CONDITIONAL:
		return expression_bytes(chosen_branch(expression, payload), payload);
	case OP_ADD:
		return bytes_clip(expression_bytes(expression->operands[0], payload),
				  operand_number(expression, 1, payload) * expression->element.size,
				  UINT64_MAX);
	default:
		return bytes_clip(payload->bytes, 0, 0);
	}
}

static void print_string(const void *string, size_t limit, struct text *out)
{
	if (limit)
		text_append_escaped(out, string, strnlen(string, limit));
}

static void print_prefixed_hex(u64 value, struct text *out)
{
	text_append_string(out, "0x");
	text_append_hex(out, value, 0);
}

static u64 subject_bits(const struct expression *call, const struct payload *payload)
{
	return integer_bits(operand_number(call, 0, payload), call->operands[0]->type);
}

static void print_flags(const struct expression *call, const struct payload *payload,
			struct text *out)
{
	const u64 all = subject_bits(call, payload);
	u64 rest = all;

	for (size_t i = 0; i < call->names.count && rest; i++) {
		const struct value_name *flag = &call->names.items[i];

		if (!flag->value || (rest & flag->value) != flag->value)
			continue;
		if (rest != all)
			expression_print(call->operands[1], payload, SIZE_MAX, out);
		text_append_name(out, flag->name, 0);
		rest &= ~flag->value;
	}
	if (rest && rest != all)
		expression_print(call->operands[1], payload, SIZE_MAX, out);
	if (rest)
		print_prefixed_hex(rest, out);
}

static void print_symbolic(const struct expression *call, const struct payload *payload,
			   struct text *out)
{
	u64 value = subject_bits(call, payload);

	for (size_t i = 0; i < call->names.count; i++) {
		if (call->names.items[i].value == value) {
			text_append_name(out, call->names.items[i].name, 0);
			return;
		}
	}
	print_prefixed_hex(value, out);
}

static void print_hex(const struct expression *call, const struct payload *payload,
		      struct text *out)
{
	struct bytes bytes = bytes_clip(expression_bytes(call->operands[0], payload), 0,
					operand_number(call, 1, payload));

	for (size_t i = 0; i < bytes.size; i++) {
		if (i && call->operation == OP_HEX)
			text_append_char(out, ' ');
		text_append_hex_digits(out, bytes.data[i], 2);
	}
}

// In decimal, as perf prints it.
static void print_array(const struct expression *call, const struct payload *payload,
			struct text *out)
{
	struct bytes array = expression_bytes(call->operands[0], payload);
	u64 count = operand_number(call, 1, payload), size = operand_number(call, 2, payload);

	for (u64 i = 0; size && i < MIN(count, array.size / size); i++) {
		if (i)
			text_append_char(out, ' ');
		text_append_unsigned(out, payload_load(payload, array, i * size, size), 0);
	}
}

// As the kernel prints it: perf does not know this helper.
static void print_dynamic_array(const struct expression *call, const struct payload *payload,
				struct text *out)
{
	struct bytes array = expression_bytes(call->operands[0], payload);
	u64 size = operand_number(call, 1, payload);

	text_append_char(out, '{');
	for (u64 i = 0; size && i < array.size / size; i++) {
		if (i)
			text_append_char(out, ',');
		print_prefixed_hex(payload_load(payload, array, i * size, size), out);
	}
	text_append_char(out, '}');
}

// An array of longs, as 32-bit groups with the highest first.
static void print_bitmask(struct bytes mask, const struct payload *payload, struct text *out)
{
	size_t word_size = mask.size % payload->kernel->long_size ? 4 : payload->kernel->long_size;

	for (size_t group = mask.size / 4; group--;) {
		size_t within = group * 4 % word_size;
		u64 word = payload_load(payload, mask, group * 4 - within, word_size);

		text_append_hex_digits(out, (u32)(word >> 8 * within), 8);
		if (group)
			text_append_char(out, ',');
	}
}

static void print_field(const struct field *field, const struct payload *payload, size_t limit,
			struct text *out)
{
	if (field->layout != FIELD_SCALAR || field->size != payload->kernel->long_size) {
		struct bytes bytes = field_bytes(field, payload);

		print_string(bytes.data, MIN(limit, bytes.size), out);
		return;
	}
	u64 address = integer_bits(field_number(field, payload), field->type);
	const char *constant = map_get_pointer(&payload->kernel->strings, address);

	if (constant)
		print_string(constant, limit, out);
	else
		text_append_hex(out, address, 0);
}

void expression_print(const struct expression *expression, const struct payload *payload,
		      size_t limit, struct text *out)
{
	switch (expression->operation) {
	case OP_STRING:
		print_string(expression->string, limit, out);
		break;
	case OP_FIELD:
		print_field(expression->field, payload, limit, out);
		break;
	case OP_CAST:
		expression_print(expression->operands[0], payload, limit, out);
		break;
	case OP_CONDITIONAL:
		expression_print(chosen_branch(expression, payload), payload, limit, out);
		break;
	case OP_FLAGS:
		print_flags(expression, payload, out);
		break;
	case OP_SYMBOLIC:
		print_symbolic(expression, payload, out);
		break;
	case OP_HEX:
	case OP_HEX_STRING:
		print_hex(expression, payload, out);
		break;
	case OP_ARRAY:
		print_array(expression, payload, out);
		break;
	case OP_DYNAMIC_ARRAY:
		print_dynamic_array(expression, payload, out);
		break;
	case OP_BITMASK:
		print_bitmask(expression_bytes(expression->operands[0], payload), payload, out);
		break;
	default: {
		struct bytes bytes = expression_bytes(expression, payload);

		print_string(bytes.data, MIN(limit, bytes.size), out);
	}
	}
}
