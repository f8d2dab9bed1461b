// SPDX-License-Identifier: GPL-2.0-or-later
// A comparison as perf's `diff` lays it out: its figures, then the keys as a report has them.
#pragma once

#include "view/diff/figures.h"
#include "view/report/report.h"

struct error *diff_show(const struct comparison *comparison, const struct diff_style *style,
			const struct report_style *key_style, struct output *output) MUST_CHECK;
