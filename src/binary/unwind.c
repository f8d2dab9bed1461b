// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/unwind.h"

#include "base/alloc.h"

struct unwinder {
	int unused;
};

struct unwinder *unwinder_create(void)
{
	return xcalloc(1, sizeof(struct unwinder));
}

void unwinder_destroy(struct unwinder *unwinder)
{
	free(unwinder);
}

struct unwind_result unwinder_run(struct unwinder *unwinder, const struct unwind_sample *sample,
				  const struct unwind_locator *locator, u64 *addresses,
				  size_t limit)
{
	return (struct unwind_result){ 0, UNWIND_NO_RULE };
}
