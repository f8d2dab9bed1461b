// SPDX-License-Identifier: GPL-2.0-or-later
// The annotate screen, for the annotate command and for the browser.
#pragma once

#include "analysis/annotate/functions.h"
#include "view/annotate/options.h"
#include "view/tui/screen.h"

struct annotate_request {
	// It must count addresses.
	const struct profile *profile;
	size_t table;
	// The one to start with.
	struct function function;
	// The style is left as the user sets it, for the next time.
	struct annotate_options *options;
	// Of the functions that are offered besides: the least share, and only those that have
	// code.
	double least_percent;
	bool skips_missing;

	// For a live profile: gives the latest, and may free the one before.
	const struct profile *(*refresh)(void *context);
	void *context;
	int interval_ms;
};

// Returns when the user leaves. What goes wrong is said on the screen.
void annotate_screen_run(struct screen *screen, const struct annotate_request *request);
