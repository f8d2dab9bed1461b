// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/export/stacks.h"

struct error *export_stacks_read(struct export_stacks *stacks, const struct export *export,
				 bool has_thread_names)
{
	TRY(stack_tree_settle_time(&stacks->settings, export->session, export->time_kind));
	TRY(profile_init(&stacks->profile, export->session, &stacks->settings));
	stack_tree_init(&stacks->tree, &stacks->profile,
			&(struct stack_tree_settings){ .has_thread_names = has_thread_names });
	TRY(stack_measures_init(&stacks->measures, &stacks->tree));
	return stack_measures_choose(&stacks->measures, export->time_kind, export->event,
				     &stacks->chosen);
}

void export_stacks_deinit(struct export_stacks *stacks)
{
	stack_measures_deinit(&stacks->measures);
	stack_tree_deinit(&stacks->tree);
	profile_deinit(&stacks->profile);
}
