// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/vector.h"
#include "perfdata/tracefmt/expression.h"

// Bounds the recursion of parsing and of evaluation. The kernel's formats stay under 64.
#define NESTING_LIMIT 256

static const struct binary_operator {
	const char *sign;
	enum operation operation;
	int precedence;
} binary_operators[] = {
	{ "*", OP_MULTIPLY, 10 },
	{ "/", OP_DIVIDE, 10 },
	{ "%", OP_REMAINDER, 10 },
	{ "+", OP_ADD, 9 },
	{ "-", OP_SUBTRACT, 9 },
	{ "<<", OP_SHIFT_LEFT, 8 },
	{ ">>", OP_SHIFT_RIGHT, 8 },
	{ "<", OP_LESS, 7 },
	{ ">", OP_GREATER, 7 },
	{ "<=", OP_LESS_OR_EQUAL, 7 },
	{ ">=", OP_GREATER_OR_EQUAL, 7 },
	{ "==", OP_EQUAL, 6 },
	{ "!=", OP_UNEQUAL, 6 },
	{ "&", OP_AND, 5 },
	{ "^", OP_XOR, 4 },
	{ "|", OP_OR, 3 },
	{ "&&", OP_BOTH, 2 },
	{ "||", OP_EITHER, 1 },
};

static const struct helper {
	const char *name;
	enum operation operation;
	// Not counting a table of names.
	int operand_count;
	// Its first argument has no "REC->".
	bool takes_field_name;
} helpers[] = {
	{ "__get_str", OP_CAST, 1, true },
	{ "__get_rel_str", OP_CAST, 1, true },
	{ "__get_dynamic_array", OP_CAST, 1, true },
	{ "__get_rel_dynamic_array", OP_CAST, 1, true },
	{ "__get_sockaddr", OP_CAST, 1, true },
	{ "__get_rel_sockaddr", OP_CAST, 1, true },
	{ "__get_dynamic_array_len", OP_LENGTH, 1, true },
	{ "__get_rel_dynamic_array_len", OP_LENGTH, 1, true },
	{ "__get_bitmask", OP_BITMASK, 1, true },
	{ "__get_rel_bitmask", OP_BITMASK, 1, true },
	{ "__get_cpumask", OP_BITMASK, 1, true },
	{ "__get_rel_cpumask", OP_BITMASK, 1, true },
	{ "__print_flags", OP_FLAGS, 2, false },
	{ "__print_flags_u64", OP_FLAGS, 2, false },
	{ "__print_symbolic", OP_SYMBOLIC, 1, false },
	{ "__print_symbolic_u64", OP_SYMBOLIC, 1, false },
	{ "__print_hex", OP_HEX, 2, false },
	{ "__print_hex_str", OP_HEX_STRING, 2, false },
	{ "__print_array", OP_ARRAY, 3, false },
	{ "__print_dynamic_array", OP_DYNAMIC_ARRAY, 2, true },
	{ "__builtin_expect", OP_CAST, 2, false },
};

// Kernels before 4.1 left these enumerators in their formats by name.
static const struct value_name enumerators[] = {
	{ 0, "HI_SOFTIRQ" },	   { 1, "TIMER_SOFTIRQ" },   { 2, "NET_TX_SOFTIRQ" },
	{ 3, "NET_RX_SOFTIRQ" },   { 4, "BLOCK_SOFTIRQ" },   { 5, "BLOCK_IOPOLL_SOFTIRQ" },
	{ 5, "IRQ_POLL_SOFTIRQ" }, { 6, "TASKLET_SOFTIRQ" }, { 7, "SCHED_SOFTIRQ" },
	{ 8, "HRTIMER_SOFTIRQ" },  { 9, "RCU_SOFTIRQ" },     { 0, "HRTIMER_NORESTART" },
	{ 1, "HRTIMER_RESTART" },  { 0, "false" },	     { 1, "true" },
};

static const struct expression *parse_unary(struct expression_parser *parser);

static void expect(struct expression_parser *parser, const char *token)
{
	parser->failed |= !lexer_accept(&parser->lexer, token);
}

static bool is_foldable(const struct expression *node)
{
	if (node->operation < OP_CAST || node->operation >= OP_FLAGS)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(node->operands) && node->operands[i]; i++)
		if (node->operands[i]->operation != OP_NUMBER)
			return false;
	return true;
}

static const struct expression *make(struct expression_parser *parser, struct expression node)
{
	for (size_t i = 0; i < ARRAY_SIZE(node.operands) && node.operands[i]; i++) {
		node.height = MAX(node.height, node.operands[i]->height + 1);
		node.is_guess |= node.operands[i]->is_guess;
	}
	parser->failed |= node.height > NESTING_LIMIT;
	if (!parser->failed && is_foldable(&node))
		node = (struct expression){ .operation = OP_NUMBER,
					    .type = node.type,
					    .is_guess = node.is_guess,
					    .number = expression_number(&node, NULL) };
	return arena_copy(parser->storage, &node, sizeof(node));
}

static const struct expression *make_number(struct expression_parser *parser, u64 value,
					    struct integer_type type)
{
	return make(parser,
		    (struct expression){ .operation = OP_NUMBER, .type = type, .number = value });
}

static const struct expression *fail(struct expression_parser *parser)
{
	parser->failed = true;
	return make_number(parser, 0, TYPE_INT);
}

static const struct expression *make_binary(struct expression_parser *parser,
					    enum operation operation, const struct expression *left,
					    const struct expression *right)
{
	bool is_shift = operation == OP_SHIFT_LEFT || operation == OP_SHIFT_RIGHT;
	struct integer_type type =
		integer_type_common(left->type, is_shift ? TYPE_INT : right->type);

	return make(parser, (struct expression){ .operation = operation,
						 .type = operation >= OP_LESS ? TYPE_INT : type,
						 .element = left->element,
						 .operands = { left, right } });
}

static const struct expression *parse_number(struct expression_parser *parser)
{
	const char *end = parser->lexer.start + parser->lexer.length;
	char *suffix;
	u64 value = strtoull(parser->lexer.start, &suffix, 0);
	struct integer_type type = TYPE_INT;

	for (u8 next_size = parser->long_size; suffix < end; suffix++) {
		if (*suffix == 'u' || *suffix == 'U') {
			type.is_signed = false;
		} else if (*suffix == 'l' || *suffix == 'L') {
			type.size = next_size;
			next_size = 8;
		} else {
			return fail(parser);
		}
	}
	if (value > UINT32_MAX)
		type.size = 8;
	if (integer_convert(value, type) != value || value > INT64_MAX)
		type.is_signed = false;
	lexer_advance(&parser->lexer);
	return make_number(parser, value, type);
}

// Joins adjacent literals.
static const char *parse_literal(struct expression_parser *parser)
{
	AUTO_TEXT value = { 0 };

	for (enum token_kind kind = parser->lexer.kind; parser->lexer.kind == kind;
	     lexer_advance(&parser->lexer))
		lexer_unquote(&parser->lexer, &value);
	return arena_copy_string(parser->storage, text_string(&value));
}

static const struct expression *make_field(struct expression_parser *parser,
					   const struct field *field)
{
	return make(parser, (struct expression){ .operation = OP_FIELD,
						 .type = field->type,
						 .element = field->type,
						 .field = field });
}

static const struct expression *parse_field_name(struct expression_parser *parser)
{
	for (size_t i = 0; i < parser->fields.count; i++)
		if (lexer_accept(&parser->lexer, parser->fields.items[i].name))
			return make_field(parser, &parser->fields.items[i]);
	return fail(parser);
}

// Reads: , { VALUE, "NAME" }, ... and leaves out the rows whose value is unknown.
static void parse_names(struct expression_parser *parser, struct expression *call)
{
	struct integer_type type = call->operands[0]->type;
	AUTO_VECTOR VECTOR(struct value_name) rows = { 0 };

	while (!parser->failed && lexer_accept(&parser->lexer, ",") &&
	       lexer_accept(&parser->lexer, "{")) {
		if (lexer_accept(&parser->lexer, "}"))
			continue;
		const struct expression *value = expression_parse(parser);

		expect(parser, ",");
		const struct expression *name = expression_parse(parser);

		expect(parser, "}");
		if (value->operation == OP_NUMBER && !value->is_guess &&
		    name->operation == OP_STRING)
			vector_push(&rows, (struct value_name){ integer_bits(value->number, type),
								name->string });
	}
	call->names.items =
		arena_copy(parser->storage, rows.items, rows.count * sizeof(*rows.items));
	call->names.count = rows.count;
}

static const struct expression *parse_call(struct expression_parser *parser,
					   const struct helper *helper)
{
	struct expression call = { .operation = helper->operation, .type = TYPE_INT };

	expect(parser, "(");
	call.operands[0] =
		helper->takes_field_name ? parse_field_name(parser) : expression_parse(parser);
	for (int i = 1; i < helper->operand_count; i++) {
		expect(parser, ",");
		call.operands[i] = expression_parse(parser);
	}
	if (call.operation == OP_FLAGS || call.operation == OP_SYMBOLIC)
		parse_names(parser, &call);
	expect(parser, ")");
	// Those that only hand over their first argument.
	return helper->operation == OP_CAST ? call.operands[0] : make(parser, call);
}

struct type_name {
	// For a pointer, what it points to.
	struct integer_type type;
	bool is_pointer;
};

// Steps over "(TYPE)" if that comes next.
static bool accept_type_name(struct expression_parser *parser, struct type_name *name)
{
	struct lexer ahead = parser->lexer;
	size_t words = 0;

	if (!lexer_accept(&ahead, "(") || lexer_is(&ahead, "REC"))
		return false;
	const char *start = ahead.start;

	for (; ahead.kind == TOKEN_WORD; words++)
		lexer_advance(&ahead);
	const char *end = ahead.start;

	for (name->is_pointer = false; lexer_accept(&ahead, "*");)
		name->is_pointer = true;
	if (!words || !lexer_accept(&ahead, ")"))
		return false;
	AUTO_FREE char *spelling = xstrndup(start, end - start);

	name->type = integer_type_parse(spelling, parser->long_size);
	// A lone unknown word is a typedef only if an operand follows; else it is a constant.
	if (words == 1 && !name->is_pointer && !name->type.size &&
	    (ahead.kind == TOKEN_END || (ahead.kind == TOKEN_SIGN && !lexer_is(&ahead, "(") &&
					 !lexer_is(&ahead, "~") && !lexer_is(&ahead, "!"))))
		return false;
	parser->lexer = ahead;
	return true;
}

static const struct expression *parse_sizeof(struct expression_parser *parser)
{
	struct type_name name;
	u64 size;

	if (accept_type_name(parser, &name)) {
		size = name.is_pointer ? parser->long_size : name.type.size;
	} else {
		const struct expression *operand = parse_unary(parser);

		size = operand->operation == OP_FIELD ? operand->field->size : operand->type.size;
		parser->failed |= operand->is_guess;
	}
	parser->failed |= !size;
	return make_number(parser, size, (struct integer_type){ .size = parser->long_size });
}

static const struct expression *parse_word(struct expression_parser *parser)
{
	if (lexer_accept(&parser->lexer, "REC"))
		return make(parser, (struct expression){ .operation = OP_RECORD });
	if (lexer_accept(&parser->lexer, "sizeof"))
		return parse_sizeof(parser);
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++)
		if (lexer_accept(&parser->lexer, helpers[i].name))
			return parse_call(parser, &helpers[i]);
	for (size_t i = 0; i < ARRAY_SIZE(enumerators); i++)
		if (lexer_accept(&parser->lexer, enumerators[i].name))
			return make_number(parser, enumerators[i].value, TYPE_INT);
	lexer_advance(&parser->lexer);
	return make(parser, (struct expression){
				    .operation = OP_NUMBER, .type = TYPE_INT, .is_guess = true });
}

static const struct expression *parse_primary(struct expression_parser *parser)
{
	switch (parser->lexer.kind) {
	case TOKEN_NUMBER:
		return parse_number(parser);
	case TOKEN_CHARACTER:
		return make_number(parser, (u8)*parse_literal(parser), TYPE_INT);
	case TOKEN_STRING:
		return make(parser, (struct expression){ .operation = OP_STRING,
							 .string = parse_literal(parser) });
	case TOKEN_WORD:
		return parse_word(parser);
	default:
		expect(parser, "(");
		const struct expression *inner = expression_parse(parser);

		expect(parser, ")");
		return inner;
	}
}

static const struct expression *make_index(struct expression_parser *parser,
					   const struct expression *array,
					   const struct expression *index)
{
	const struct field *field = array->operation == OP_FIELD ? array->field : NULL;

	// A known element of a fixed array, as each argument of a system call, is a field itself.
	if (field && field->layout == FIELD_ARRAY && index->operation == OP_NUMBER &&
	    index->number < field->size / field->type.size) {
		struct field *element = arena_copy(parser->storage, field, sizeof(*field));

		element->layout = FIELD_SCALAR;
		element->size = field->type.size;
		element->offset += index->number * element->size;
		return make_field(parser, element);
	}
	parser->failed |= !array->element.size;
	return make(parser, (struct expression){ .operation = OP_INDEX,
						 .type = array->element,
						 .operands = { array, index } });
}

static const struct expression *parse_postfix(struct expression_parser *parser)
{
	const struct expression *value = parse_primary(parser);

	if (value->operation == OP_RECORD && lexer_accept(&parser->lexer, "->"))
		value = parse_field_name(parser);
	while (!parser->failed && lexer_accept(&parser->lexer, "[")) {
		value = make_index(parser, value, expression_parse(parser));
		expect(parser, "]");
	}
	return value;
}

static const struct expression *parse_cast(struct expression_parser *parser, struct type_name name)
{
	const struct expression *operand = parse_unary(parser);
	struct expression cast = { .operation = OP_CAST,
				   .type = name.type,
				   .operands = { operand } };

	if (name.is_pointer) {
		cast.type = (struct integer_type){ .size = parser->long_size };
		cast.element = name.type;
	}
	return cast.type.size ? make(parser, cast) : operand;
}

static const struct expression *parse_prefixed(struct expression_parser *parser)
{
	static const struct expression zero = { .operation = OP_NUMBER, .type = { 4, true } };
	static const struct expression all_ones = { .operation = OP_NUMBER,
						    .type = { 4, true },
						    .number = UINT64_MAX };
	struct type_name name;

	if (lexer_accept(&parser->lexer, "-"))
		return make_binary(parser, OP_SUBTRACT, &zero, parse_unary(parser));
	if (lexer_accept(&parser->lexer, "~"))
		return make_binary(parser, OP_XOR, &all_ones, parse_unary(parser));
	if (lexer_accept(&parser->lexer, "!"))
		return make_binary(parser, OP_EQUAL, &zero, parse_unary(parser));
	if (lexer_accept(&parser->lexer, "*"))
		return make_index(parser, parse_unary(parser), &zero);
	// A field stands for its bytes wherever a pointer is wanted, so & has nothing to do.
	if (lexer_accept(&parser->lexer, "&") || lexer_accept(&parser->lexer, "+"))
		return parse_unary(parser);
	return accept_type_name(parser, &name) ? parse_cast(parser, name) : parse_postfix(parser);
}

static const struct expression *parse_nested(struct expression_parser *parser,
					     typeof(expression_parse) *parse)
{
	if (parser->failed || parser->depth == NESTING_LIMIT)
		return fail(parser);
	parser->depth++;
	const struct expression *result = parse(parser);

	parser->depth--;
	return result;
}

static const struct expression *parse_unary(struct expression_parser *parser)
{
	return parse_nested(parser, parse_prefixed);
}

static const struct binary_operator *accept_operator(struct expression_parser *parser,
						     int least_precedence)
{
	for (size_t i = 0; i < ARRAY_SIZE(binary_operators) && !parser->failed; i++)
		if (binary_operators[i].precedence >= least_precedence &&
		    lexer_accept(&parser->lexer, binary_operators[i].sign))
			return &binary_operators[i];
	return NULL;
}

static const struct expression *parse_binary(struct expression_parser *parser, int least_precedence)
{
	const struct expression *left = parse_unary(parser);

	for (const struct binary_operator *next;
	     (next = accept_operator(parser, least_precedence));)
		left = make_binary(parser, next->operation, left,
				   parse_binary(parser, next->precedence + 1));
	return left;
}

static const struct expression *parse_conditional(struct expression_parser *parser)
{
	const struct expression *condition = parse_binary(parser, 0);

	if (!lexer_accept(&parser->lexer, "?"))
		return condition;
	const struct expression *if_true = expression_parse(parser);

	expect(parser, ":");
	const struct expression *if_false = expression_parse(parser);

	return make(parser,
		    (struct expression){ .operation = OP_CONDITIONAL,
					 .type = integer_type_common(if_true->type, if_false->type),
					 .operands = { condition, if_true, if_false } });
}

const struct expression *expression_parse(struct expression_parser *parser)
{
	return parse_nested(parser, parse_conditional);
}
