// SPDX-License-Identifier: GPL-2.0-or-later
// Takes all that a call's rule asks for, at its entry and at its exit.
#pragma once

#include "capture/trace/bpf/descriptors.h"
#include "capture/trace/bpf/memory.h"
#include "capture/trace/bpf/registers.h"
#include "capture/trace/bpf/tasks.h"

#define HIGHEST_ERRNO 4095

static __always_inline const volatile struct call_rule *rule_for(const struct call_record *call)
{
	return &settings.rules[call->flags & CALL_IS_COMPAT]
			      [at_most((u32)call->number, SYSCALL_NUMBERS)];
}

static __always_inline u32 error_of(s64 result)
{
	return result < 0 && result >= -HIGHEST_ERRNO ? -result : 0;
}

static __always_inline struct syscall_copy copy_at(const struct call_record *call, u64 index)
{
	return rule_for(call)->plan.copies[at_most(index, SYSCALL_MAX_COPIES - 1)];
}

// Makes the plan's `index`th copy. Returns whether it met unreadable memory.
static __always_inline bool make_copy(struct draft *draft, u64 index)
{
	struct syscall_copy copy = copy_at(&draft->call, index);

	draft->has_faulted = false;
	copy_by_method(draft, &copy, draft_register(draft, copy.pointer), settings.string_size);
	return draft->has_faulted;
}

// Both sets have a bit for each copy: those to make, and those that met unreadable memory.
VERIFIED_ONCE int make_copies(struct draft *draft, u32 copies)
{
	u32 faulted = 0;

	for (u32 i = 0; draft && i < SYSCALL_MAX_COPIES && copies >> i; i++) {
		if (copies >> i & 1)
			faulted |= make_copy(draft, i) << i;
	}
	return faulted;
}

// After an exec the caller's memory is gone, but the kernel has put the path and the arguments on
// the new stack. They are sent as if from their old addresses.
VERIFIED_ONCE int recover_from_stack(struct draft *draft, struct followed_task *state, u64 index)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct piece_header *piece = draft_next_piece(draft);

	if (!piece || !state || !(state->faulted_copies >> index & 1))
		return 0;
	struct syscall_copy copy = copy_at(&draft->call, index);
	bool has_same_words = (draft->call.flags & CALL_IS_COMPAT) == call_is_compat(task);
	u64 size = draft->size, address = 0;

	if (copy.method == COPY_STRING && state->stack_has_path)
		address = task->mm->env_end;
	else if (copy.method == COPY_STRING_ARRAY && state->stack_has_arguments && has_same_words)
		address = task->mm->start_stack + draft->word_size;
	copy_by_method(draft, &copy, address, settings.string_size);
	if (draft->size != size)
		piece->address = draft_register(draft, copy.pointer);
	return 0;
}

// By the time a call ends, it has itself brought in the pages that were missing at its entry.
static __always_inline void retry_inputs(struct draft *draft, struct followed_task *state)
{
	draft->call.flags |= CALL_HAS_LATE_INPUTS;
	if (!rule_for(&draft->call)->execs || draft->call.result) {
		make_copies(draft, state->faulted_copies);
		return;
	}
	for (u32 i = 0; i < SYSCALL_MAX_COPIES; i++)
		recover_from_stack(draft, state, i);
}

VERIFIED_ONCE int name_descriptors(struct draft *draft, u32 registers)
{
	for (u32 i = 0; draft && i < SYSCALL_REGISTERS && registers >> i; i++) {
		if (registers >> i & 1)
			name_descriptor(draft, draft_register(draft, i));
	}
	return 0;
}

static __always_inline void begin_capture(struct draft *draft)
{
	draft->word_size = draft->call.flags & CALL_IS_COMPAT ? sizeof(u32) : sizeof(u64);
	draft->result = draft->call.result;
	draft->kind = PIECE_INPUT;
}

static __always_inline void capture_entry(struct draft *draft, struct followed_task *state)
{
	const volatile struct call_rule *rule = rule_for(&draft->call);

	begin_capture(draft);
	name_descriptors(draft, rule->plan.fd_registers);
	state->faulted_copies = make_copies(draft, rule->due_copies[COPY_AT_ENTRY]);
	draft->call.entry_pieces_size = draft->size - sizeof(draft->call);
}

static __always_inline void capture_exit(struct draft *draft, struct followed_task *state)
{
	const volatile struct call_rule *rule = rule_for(&draft->call);
	s64 result = draft->call.result;

	begin_capture(draft);
	if (rule->plan.returns_fd && result >= 0)
		name_descriptor(draft, result);
	if (state->faulted_copies)
		retry_inputs(draft, state);
	draft->kind = PIECE_OUTPUT;
	make_copies(draft, error_of(result) ? rule->due_copies[COPY_ON_FAILURE] :
					      rule->due_copies[COPY_ON_SUCCESS]);
}
