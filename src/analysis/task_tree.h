// SPDX-License-Identifier: GPL-2.0-or-later
// Threads arranged by who started whom.
#pragma once

#include "model/task.h"

struct task_tree_row {
	const struct thread *thread;
	size_t depth;
};

// Each thread is followed by its descendants; siblings ascend by tid.
struct task_tree {
	VECTOR_OF(struct task_tree_row);
};

// The rows point into `tasks`.
struct task_tree task_tree_build(const struct task_table *tasks);
