// SPDX-License-Identifier: GPL-2.0-or-later
// A perf_event_attr as text.
#pragma once

#include <linux/perf_event.h>

#include "base/text.h"

// Appends the members that are not zero, as "type: 1, size: 128" if `equals` is ": ".
// `lead` goes before the first of them.
void attr_format(const struct perf_event_attr *attr, const char *lead, const char *equals,
		 struct text *out);
