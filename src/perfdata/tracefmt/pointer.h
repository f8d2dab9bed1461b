// SPDX-License-Identifier: GPL-2.0-or-later
// The kernel's extensions to "%p": symbols, network addresses, UUIDs.
#pragma once

#include "perfdata/tracefmt/expression.h"

// One conversion's argument, at the time of printing.
struct pointer_argument {
	const struct expression *value;
	const struct payload *payload;
	// The letters and digits after "%p".
	const char *extension;
	// The field width, which some extensions take as a length.
	int width;
};

typedef void pointer_printer(const struct pointer_argument *argument, struct text *out);

pointer_printer *pointer_printer_find(const char *extension);
