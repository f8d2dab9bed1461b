// SPDX-License-Identifier: GPL-2.0-or-later
// One system call of one thread, as far as it is known.
#pragma once

#include "analysis/trace/descriptors.h"
#include "kernel/syscall/syscall.h"

struct traced_call {
	s32 pid;
	s32 tid;
	const char *comm;

	// SYSCALL_ABIS if there is no table for it.
	enum syscall_abi abi;
	s32 number;
	// Without pieces: see traced_call_unpack().
	struct syscall_event event;
	// For restart_syscall, the call that it continues, if that was seen.
	const struct syscall *resumed;

	// Without an entry, only the result and the time of the exit are known.
	bool has_entry;
	u64 entry_time;
	u64 exit_time;
	// Some of its inputs could not be read until it ended.
	bool has_late_inputs;

	// Its memory and descriptors, as the BPF program sent them.
	struct bytes entry_pieces;
	struct bytes exit_pieces;
	// Without BPF, its process's descriptors before the call. May be NULL.
	const struct descriptor_table *descriptors;
};

struct piece_list {
	VECTOR_OF(struct syscall_piece);
};

// The call for the formatter. It points into `pieces`, whose contents are replaced.
struct syscall_event traced_call_unpack(const struct traced_call *call, struct piece_list *pieces);
// What `fd` stood for when the call began or, with `at_exit`, when it returned. NULL if that is not
// known. The name may be made in `storage`, whose contents are replaced.
const char *traced_call_name_descriptor(const struct traced_call *call, int fd, bool at_exit,
					struct text *storage);

static inline bool traced_call_is_timed(const struct traced_call *call)
{
	return call->has_entry && call->event.has_result;
}

static inline u64 traced_call_duration(const struct traced_call *call)
{
	return call->exit_time - MIN(call->entry_time, call->exit_time);
}

static inline bool traced_call_has_trait(const struct traced_call *call, enum syscall_trait trait)
{
	return call->event.call && call->event.call->traits & trait;
}

// "read", or "syscall_999" for a number that is in no table.
void syscall_append_name(struct text *out, const struct syscall *call, s32 number);
