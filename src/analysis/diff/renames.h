// SPDX-License-Identifier: GPL-2.0-or-later
// Finds which binaries of one profile are those of another under new names.
#pragma once

#include "analysis/profile/profile.h"

// Both names belong to their profiles.
struct rename {
	const char *from;
	const char *to;
};

struct renames {
	VECTOR_OF(struct rename);
};

// Considers only the binaries that one of the profiles has and the other lacks. Two are the same if
// they have one build id, or have most of their samples in functions that they share, or else if
// their names differ in nothing but digits and punctuation. Both need FACT_MODULE and
// FACT_FUNCTION.
void renames_find(struct renames *renames, const struct profile *before,
		  const struct profile *after);
