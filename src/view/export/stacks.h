// SPDX-License-Identifier: GPL-2.0-or-later
// What the formats that list each distinct stack once are written from.
#pragma once

#include "analysis/stacks/stack_measure.h"
#include "view/export/export.h"

struct export_stacks {
	// From stack_tree_profile_settings(), with the caller's changes.
	struct profile_settings settings;
	struct profile profile;
	struct stack_tree tree;
	struct stack_measures measures;
	// The one that the user asked for, or else the first.
	const struct stack_measure *chosen;
};

// Runs the session's pipeline. Set `settings` and zero the rest; export_stacks_deinit() is needed
// even if this fails.
struct error *export_stacks_read(struct export_stacks *stacks, const struct export *export,
				 bool has_thread_names) MUST_CHECK;
void export_stacks_deinit(struct export_stacks *stacks);

static inline bool export_chooses_measure(const struct export *export)
{
	return export->event || export->time_kind;
}
