// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/registers.h"

#include <strings.h>

#include "base/parse.h"
#include "kernel/event/configure.h"
#include "kernel/sample_names.h"

#define MASK_BITS 64

// Vector registers follow the general ones, in the mask's upper half.
static bool can_sample(unsigned number)
{
	return sampling_general_registers() & BIT(number) ||
	       (number >= MASK_BITS / 2 && strcmp(register_name(NULL, number), "unknown") != 0);
}

static u64 mask_of(const char *name)
{
	u64 mask = 0;

	for (unsigned number = 0; number < MASK_BITS; number++) {
		if (can_sample(number) && !strcasecmp(name, register_name(NULL, number)))
			mask |= BIT(number);
	}
	return mask;
}

static struct error *list_registers(void)
{
	AUTO_TEXT names = { 0 };

	for (unsigned number = 0; number < MASK_BITS; number++) {
		const char *name = register_name(NULL, number);

		if (can_sample(number) && !(mask_of(name) & (BIT(number) - 1)))
			text_printf(&names, " %s", name);
	}
	return error_create("available registers:%s", text_string(&names));
}

struct error *registers_parse(void *field, const char *value)
{
	AUTO_STRING_LIST names = { 0 };
	u64 *mask = field;

	if (!sampling_general_registers())
		return error_create("perch knows the registers of only x86-64 and AArch64");
	string_list_split(&names, value ?: "", ",");
	*mask = names.count ? 0 : sampling_general_registers();
	vector_for_each(name, &names) {
		if (!strcmp(*name, "?"))
			return list_registers();
		if (!mask_of(*name))
			return error_wrap(list_registers(), "there is no register '%s'", *name);
		*mask |= mask_of(*name);
	}
	return NULL;
}
