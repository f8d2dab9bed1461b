// SPDX-License-Identifier: GPL-2.0-or-later
// How much a row differs from the baseline, and whether sampling alone could explain that.
#pragma once

#include "analysis/diff/comparison.h"

enum method_kind { METHOD_DELTA_ABS, METHOD_DELTA, METHOD_RATIO, METHOD_WDIFF, METHOD_TIME };

// A zeroed one is the default.
struct method {
	enum method_kind kind;
	// For METHOD_WDIFF: what the baseline's periods and the others' are multiplied by.
	s64 baseline_weight;
	s64 other_weight;
};

// An option_parser.
struct error *method_parse(void *method, const char *value) MUST_CHECK;
// Whether the method makes sense for the event, in every profile that has it.
bool method_applies(const struct method *method, const struct comparison *comparison);

struct change {
	// In percentage points, as a ratio, in weighted events or in nanoseconds.
	long double value;
	// Otherwise it has no value: perf's methods give none for a row that is gone, and some
	// none for one that is new.
	bool is_known;
	// It is less than three standard errors.
	bool is_noise;
};

// `profile` is not the baseline.
struct change change_of(const struct comparison *comparison, const struct joined_row *row,
			size_t profile, const struct method *method);
// For an event that METHOD_TIME applies to.
double compared_event_nanoseconds(const struct compared_event *event, struct weight weight);

// By the change in one profile or, if `order` is zero, by the baseline's share.
void comparison_sort(struct comparison *comparison, const struct method *method, size_t order);
