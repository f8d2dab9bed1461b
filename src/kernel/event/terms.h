// SPDX-License-Identifier: GPL-2.0-or-later
// What goes between an event's slashes.
#pragma once

#include "kernel/event/event.h"
#include "kernel/event/syntax.h"
#include "kernel/pmu.h"

// Applies the terms that every event has and, unless `pmu` is NULL, its formats and aliases.
struct error *terms_apply(const struct term_list *terms, const struct pmu *pmu, struct event *event)
	MUST_CHECK;
