// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/stat/counts.h"

void counts_deinit(struct counts *counts)
{
	vector_for_each(event, &counts->events) {
		free(event->name);
		free(event->unit);
		free(event->cgroup);
	}
	vector_deinit(&counts->events);
	vector_deinit(&counts->threads);
	vector_deinit(&counts->counters);
}
