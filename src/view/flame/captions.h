// SPDX-License-Identifier: GPL-2.0-or-later
// The words of a flame graph that the page and the picture share. None of them is escaped.
#pragma once

#include "view/flame/flame.h"

// A label's name in the forms that a box tries, from the widest. Zeroed, it is ready for use.
struct captions {
	struct text short_text;
	struct text brief_text;
	// Without template arguments, and without what the compiler added.
	const char *short_name;
	// Without its namespaces and classes too.
	const char *brief_name;
};

void captions_set(struct captions *captions, const struct flame *flame,
		  const struct stack_label *label);
void captions_deinit(struct captions *captions);

void flame_append_title(const struct flame *flame, struct text *out);
// How many samples over how long, and what they are compared with.
void flame_append_facts(const struct flame *flame, struct text *out);
// What is missing from the graph that it cannot show itself; nothing if it is whole.
void flame_append_warning(const struct flame *flame, struct text *out);
const char *flame_measure_title(const struct stack_measure *measure);
