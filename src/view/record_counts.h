// SPDX-License-Identifier: GPL-2.0-or-later
// What --stats prints.
#pragma once

#include "analysis/record_counts.h"
#include "base/terminal/output.h"

void record_counts_format(const struct record_counts *counts, const struct recording *recording,
			  struct text *out);
// Runs the session's pipeline and prints the counts, unless it fails.
struct error *record_counts_show(struct session *session, struct output *output) MUST_CHECK;
