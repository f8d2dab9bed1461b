// SPDX-License-Identifier: GPL-2.0-or-later
// The functions in which a table's events were sampled, hottest first.
#pragma once

#include "analysis/profile/profile.h"
#include "binary/disassembly/code.h"

struct sampled_function {
	struct function function;
	// Of the table's first event, and of the others together.
	struct weight leader;
	struct weight others;
};

struct sampled_functions {
	VECTOR_OF(struct sampled_function);
};

struct function_choice {
	// A whole name, or an offset in a function that has none. NULL for all.
	const char *name;
	// Of the first event's period.
	double least_percent;
};

void sampled_functions_list(struct sampled_functions *functions, const struct profile *profile,
			    const struct profile_table *table,
			    const struct function_choice *choice);
// Drops those whose code cannot be found.
void sampled_functions_keep_readable(struct sampled_functions *functions,
				     struct code_reader *reader);
// The function of a row's place. False if it is not in one.
bool function_of_place(const struct profile *profile, const struct place *place,
		       struct function *function);
