// SPDX-License-Identifier: GPL-2.0-or-later
// Tracepoint filters, with which the kernel drops what would not be shown. They only save work:
// they may let more through, and the reader applies the same rules again.
#pragma once

#include "kernel/event/event.h"
#include "kernel/syscall/selection.h"

// For a raw_syscalls tracepoint: the selected calls, and those that it takes to make sense of them.
void filter_by_call(struct event *event, const struct syscall_selection *selection);
// Leaves out the present threads of the tracer and of the `excluded` processes.
void filter_out_tasks(struct event *event, const struct u32_list *excluded);
