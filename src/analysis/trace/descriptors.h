// SPDX-License-Identifier: GPL-2.0-or-later
// A process's descriptors, followed from call to call when there is no BPF program to name them.
// Plain tracepoints carry no paths, so only those that /proc gave at the start are known. Asking
// /proc later would name whatever had the number by then.
#pragma once

#include "base/container/interner.h"
#include "base/container/map.h"
#include "base/text.h"
#include "kernel/syscall/syscall.h"

// Set `names`, which tables may share, and zero the rest.
struct descriptor_table {
	struct interner *names;
	struct map descriptors;
};

// Leaves it empty.
void descriptor_table_clear(struct descriptor_table *table);
void descriptor_table_read_proc(struct descriptor_table *table, s32 pid);
void descriptor_table_inherit(struct descriptor_table *table,
			      const struct descriptor_table *parent);
void descriptor_table_exec(struct descriptor_table *table);
void descriptor_table_apply(struct descriptor_table *table, const struct syscall_event *finished);

// NULL if unknown.
const char *descriptor_table_name(const struct descriptor_table *table, int fd);
