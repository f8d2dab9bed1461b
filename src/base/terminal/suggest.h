// SPDX-License-Identifier: GPL-2.0-or-later
// Finds what a mistyped word was meant to be.
#pragma once

#include "base/error.h"

#define SUGGESTIONS_MAX 4

// Start from `{ .typed = word }`, then offer every valid word. The words must outlive it.
struct suggestions {
	const char *typed;
	const char *nearest[SUGGESTIONS_MAX];
	size_t count;
	size_t distance;
};

void suggestions_offer(struct suggestions *suggestions, const char *word);
// Adds "Did you mean ...?" if any word was near; `prefix` goes before each, as "--" for options.
struct error *suggestions_hint(const struct suggestions *suggestions, const char *prefix,
			       struct error *error) MUST_CHECK;
