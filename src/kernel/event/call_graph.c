// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/event/call_graph.h"

#include "base/parse.h"

struct error *call_graph_round_stack_size(u64 wanted, u32 *size)
{
	if (!wanted || wanted > CALL_GRAPH_LARGEST_STACK_SIZE)
		return error_create("the stack copy's size must be from 1 to %d bytes",
				    CALL_GRAPH_LARGEST_STACK_SIZE);
	*size = ALIGN_UP(wanted, sizeof(u64));
	return NULL;
}

struct error *call_graph_parse(struct call_graph *call_graph, const char *string)
{
	AUTO_STRING_LIST words = { 0 };
	u64 number = 0;

	string_list_split(&words, string, ",");
	const char *mode = words.count == 1 || words.count == 2 ? words.items[0] : "";
	bool has_number = words.count == 2;

	if (has_number && !parse_u64(words.items[1], &number))
		return error_create("'%s' is not a number", words.items[1]);
	if (!strcmp(mode, "fp")) {
		if (number > UINT16_MAX)
			return error_create("a stack can have at most %d frames", UINT16_MAX);
		*call_graph = (struct call_graph){ .mode = CALL_GRAPH_FP, .max_stack = number };
	} else if (!strcmp(mode, "dwarf") || !strcmp(mode, "unwind")) {
		*call_graph =
			(struct call_graph){ .mode = strcmp(mode, "dwarf") ? CALL_GRAPH_UNWIND :
									     CALL_GRAPH_DWARF };
		if (has_number)
			TRY(call_graph_round_stack_size(number, &call_graph->stack_size));
	} else if (!strcmp(mode, "lbr") && !has_number) {
		*call_graph = (struct call_graph){ .mode = CALL_GRAPH_LBR };
	} else {
		return error_create(
			"unknown call graph '%s'; use fp[,FRAMES], unwind[,SIZE], dwarf[,SIZE] or lbr",
			string);
	}
	return NULL;
}
