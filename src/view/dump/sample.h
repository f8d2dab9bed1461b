// SPDX-License-Identifier: GPL-2.0-or-later
// A sample's fields, as -D prints them.
#pragma once

#include "base/text.h"
#include "perfdata/sample.h"

// Appends whole lines, from "PERF_RECORD_SAMPLE" on. `arch` is the recording's, or NULL.
void dump_sample(const struct record *record, const struct sample *sample, const char *arch,
		 struct text *out);
