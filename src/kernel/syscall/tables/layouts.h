// SPDX-License-Identifier: GPL-2.0-or-later
// Structs that system calls take, but that the kernel's headers keep to themselves. Only the
// tables' generator reads this file, once for each ABI.
#pragma once

#include <linux/time_types.h>
#include <linux/types.h>

struct rt_sigaction {
	unsigned long sa_handler_address;
	unsigned long sa_flags;
	unsigned long sa_restorer;
	unsigned int sa_mask[2];
};

struct old_sigaction {
	unsigned long sa_handler_address;
	unsigned long sa_mask;
	unsigned long sa_flags;
	unsigned long sa_restorer;
};

struct old_itimerspec {
	struct __kernel_old_timespec it_interval;
	struct __kernel_old_timespec it_value;
};

struct old_mmap_arguments {
	unsigned long addr, len, prot, flags, fd, offset;
};

struct scheduling_parameters {
	int sched_priority;
};

struct scheduling_attributes {
	__u32 size;
	__u32 sched_policy;
	__u64 sched_flags;
	__s32 sched_nice;
	__u32 sched_priority;
	__u64 sched_runtime;
	__u64 sched_deadline;
	__u64 sched_period;
};
