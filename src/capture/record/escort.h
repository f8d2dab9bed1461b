// SPDX-License-Identifier: GPL-2.0-or-later
// A full ring drops whatever comes next, and one lost mapping spoils every later sample in it. So
// the records of tasks and mappings come from an escort: a dummy event with rings of its own. To
// the rest of the recorder, and in the file, its descriptors are just more of the tracker's.
#pragma once

#include "kernel/event/event.h"
#include "kernel/target.h"

// As event_list_open(), with an escort for `tracker`, which is one of the events.
struct error *event_list_open_escorted(struct event_list *events, struct event *tracker,
				       const struct target *target) MUST_CHECK;
