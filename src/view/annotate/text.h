// SPDX-License-Identifier: GPL-2.0-or-later
// Lists a profile's functions one after another, and says which could not be annotated.
#pragma once

#include "analysis/annotate/functions.h"
#include "base/terminal/output.h"
#include "view/annotate/listing.h"

struct annotate_text_request {
	const struct profile *profile;
	const struct annotate_options *options;
	struct function_choice functions;
	struct listing_style listing;
	// No word of the functions whose code cannot be read.
	bool skips_missing;
};

// Finishes the output, so that warnings come after it. Fails if no function could be annotated.
struct error *annotate_text_show(const struct annotate_text_request *request, struct output *output)
	MUST_CHECK;
