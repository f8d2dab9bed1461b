// SPDX-License-Identifier: GPL-2.0-or-later
// What a trace remembers of each living thread and process, beyond the model's names and mappings.
#pragma once

#include "analysis/trace/call.h"

struct traced_process {
	s32 pid;
	u32 thread_count;
	// For plain tracepoints, which do not say what ABI a call is of.
	bool is_32_bit;
	struct descriptor_table descriptors;
	// The one of its threads that was last seen to enter an exec. May be stale, or zero.
	s32 execing_tid;
};

struct traced_thread {
	s32 tid;
	struct traced_process *process;

	bool is_in_call;
	struct traced_call call;
	u64 serial;
	// The call is selected; and its beginning has been reported by itself.
	bool is_wanted;
	bool is_interrupted;
	// What `call.entry_pieces` points to.
	struct text entry_pieces;
	// Its last call, if that was wanted and asked to be continued by restart_syscall.
	const struct syscall *suspended;
};

// A zeroed table is empty.
struct thread_table {
	struct map threads;
	struct map processes;
	struct interner descriptor_names;
};

struct traced_thread *thread_table_add(struct thread_table *table, s32 pid, s32 tid);
// Its process goes with the last of its threads.
void thread_table_remove(struct thread_table *table, struct traced_thread *thread);
void thread_table_deinit(struct thread_table *table);

static inline struct traced_thread *thread_table_find(const struct thread_table *table, s32 tid)
{
	return map_get_pointer(&table->threads, (u32)tid);
}

static inline struct traced_thread *thread_table_get(struct thread_table *table, s32 pid, s32 tid)
{
	return thread_table_find(table, tid) ?: thread_table_add(table, pid, tid);
}
