// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/disassembly/function.h"

bool function_find(struct module *module, u64 offset, struct function *function)
{
	const struct symbol *symbol = module_find_symbol(module, offset);

	*function = (struct function){ .module = module, .symbol = symbol };
	if (!symbol)
		return module_find_function_bounds(module, offset, &function->start,
						   &function->end);
	function->start = symbol->start;
	function->end = symbol->end;
	return true;
}

void function_append_name(const struct function *function, struct text *text)
{
	if (function->symbol)
		text_append_name(text, function->symbol->name, 0);
	else
		text_printf(text, "0x%016" PRIx64, function->start);
}
