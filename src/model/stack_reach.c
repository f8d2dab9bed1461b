// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/stack_reach.h"

#include <linux/perf_event.h>

#include "base/parse.h"
#include "binary/caller_rule.h"

// Nothing that calls one of these is of interest. Sorted.
static const char *const starting_functions[] = {
	"__clone",
	"__clone3",
	"__libc_start_call_main",
	"__libc_start_main",
	"__libc_start_main_impl",
	"__start_context",
	"_dl_init",
	"_dl_start",
	"_dl_start_user",
	"_dl_sysdep_start",
	"_start",
	"clone",
	"clone3",
	"main",
	"make_fcontext",
	"runtime.goexit",
	"runtime.goexit.abi0",
	"runtime.main",
	"runtime.mcall",
	"runtime.morestack",
	"runtime.morestack.abi0",
	"runtime.mstart",
	"runtime.mstart.abi0",
	"runtime.rt0_go",
	"runtime.rt0_go.abi0",
	"start_thread",
	"thread_start",
};

static int compare_to_entry(const void *name, const void *entry)
{
	return strcmp(name, *(const char *const *)entry);
}

// Where the C library has no frame pointers, a sound chain of them ends in one of its private
// functions. Without names that cannot be told from a chain which the library broke.
static bool may_start_thread(const struct frame *frame)
{
	return !frame->is_unwound && starts_with(frame->module->name, "libc.so");
}

enum stack_reach stack_reach_extend(enum stack_reach outer, const struct frame *frame,
				    enum arch arch)
{
	if (outer == REACH_WHOLE || frame->cpumode != PERF_RECORD_MISC_USER)
		return outer;
	if (!frame->module)
		return MAX(outer, REACH_NOWHERE);
	const struct symbol *symbol = frame_symbol(frame);

	if (symbol && bsearch(symbol->name, starting_functions, ARRAY_SIZE(starting_functions),
			      sizeof(*starting_functions), compare_to_entry))
		return REACH_WHOLE;
	if (outer == REACH_CUT)
		return outer;
	if (!symbol && may_start_thread(frame))
		return REACH_WHOLE;
	return module_caller_rule(frame->module, arch, frame->offset) == CALLER_NONE ? REACH_WHOLE :
										       REACH_CUT;
}
