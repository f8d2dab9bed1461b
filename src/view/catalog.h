// SPDX-License-Identifier: GPL-2.0-or-later
// Lists a machine's events.
#pragma once

#include "base/text.h"
#include "kernel/catalog.h"

// With none of these, there is exactly one line for each event.
struct catalog_style {
	bool has_heading;
	bool has_descriptions;
	bool has_encodings;
};

void catalog_format_text(const struct catalog *catalog, struct catalog_style style,
			 struct text *out);
// Only names, on one line, as shell completion wants them.
void catalog_format_names(const struct catalog *catalog, struct text *out);
// One array, with the keys that newer versions of perf use.
void catalog_format_json(const struct catalog *catalog, struct text *out);
