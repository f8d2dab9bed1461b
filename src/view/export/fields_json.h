// SPDX-License-Identifier: GPL-2.0-or-later
// A tracepoint's own fields as one JSON object: numbers, strings and arrays of numbers.
#pragma once

#include "perfdata/tracepoint.h"

void fields_format_json(const struct tracepoint *tracepoint, struct bytes raw, struct text *out);
