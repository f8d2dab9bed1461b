// SPDX-License-Identifier: GPL-2.0-or-later
// Turns perf_event_open()'s terse errno into the cause and the fix.
#pragma once

#include "kernel/event/event.h"
#include "kernel/event/negotiate.h"

// `needed` is how many descriptors the whole list of events takes.
struct error *diagnose_open_failure(const struct event *event, const struct open_site *site,
				    int code, size_t needed) MAKES_ERROR;
