// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the form of an event that this kernel, machine and user can open.
#pragma once

#include "kernel/event/event.h"

// The arguments of perf_event_open() other than the attr.
struct open_site {
	// A thread, -1, or the descriptor of a cgroup.
	pid_t pid;
	int cpu;
	int group_fd;
	bool is_cgroup;
};

// Each returns a descriptor, or a negated errno.

// Opens exactly this attr.
int attr_open(const struct perf_event_attr *attr, const struct open_site *site);
// Gives up what it must, and no more: precision, optional attr bits, then the kernel's share.
// On a failure, the event is left as it was.
int event_negotiate(struct event *event, const struct open_site *site);

// Whether an errno from these means that the machine has no such event.
bool means_unsupported(int code);
