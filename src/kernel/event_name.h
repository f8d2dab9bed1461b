// SPDX-License-Identifier: GPL-2.0-or-later
// Names an event from its attr alone.
#pragma once

#include <linux/perf_event.h>

// perf's name for it, with modifiers, for the caller to free.
char *event_name_from_attr(const struct perf_event_attr *attr);
