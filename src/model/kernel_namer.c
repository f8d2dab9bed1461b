// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/kernel_namer.h"

#include "model/resolver.h"

static const char *name_address(void *task, u64 address, u64 *symbol_start, const char **module)
{
	struct frame frame = task_locate(task, PERF_RECORD_MISC_KERNEL, address);
	const struct symbol *symbol = frame_symbol(&frame);

	if (!symbol)
		return NULL;
	*symbol_start = address - (frame.offset - symbol->start);
	*module = frame.module->name;
	return symbol->name;
}

struct kernel_namer task_kernel_namer(const struct task *task)
{
	return (struct kernel_namer){ name_address, (void *)task };
}
