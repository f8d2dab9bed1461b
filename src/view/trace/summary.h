// SPDX-License-Identifier: GPL-2.0-or-later
// The summary of a trace: perf's tables, or a JSON object for each thread.
#pragma once

#include "analysis/trace/summary.h"
#include "base/text.h"

struct summary_style {
	bool is_json;
	bool shows_errors;
	bool shows_run_time;
};

void trace_summary_format(const struct trace_summary *summary, const struct summary_style *style,
			  struct text *out);
