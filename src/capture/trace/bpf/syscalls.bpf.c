// SPDX-License-Identifier: GPL-2.0-or-later
// Runs at the entry and the exit of every system call. It sends the selected calls of the followed
// tasks as samples of two bpf-output events, or else sums them.
#include "capture/trace/bpf/descriptors.h"
#include "capture/trace/bpf/memory.h"
#include "capture/trace/bpf/registers.h"
#include "capture/trace/bpf/tasks.h"

#define ERESTART_RESTARTBLOCK 516
#define HIGHEST_ERRNO 4095
#define MOST_TALLIES 65536

char program_license[] SEC("license") = "GPL";

// The kernel never runs one program twice at once on a CPU, but one may preempt the other.
enum draft_owner { DRAFT_OF_ENTRY, DRAFT_OF_EXIT, DRAFT_OWNERS };

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, DRAFT_OWNERS);
	__type(key, u32);
	__type(value, struct draft);
} drafts SEC(".maps");

// Two events, so that only exits need carry a stack.
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__type(key, u32);
	__type(value, u32);
} entries SEC(".maps"), exits SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MOST_TALLIES);
	__type(key, struct tally_key);
	__type(value, struct tally);
} tallies SEC(".maps");

static __always_inline const volatile struct call_rule *rule_for(const struct call_header *call)
{
	return &settings.rules[call->flags & CALL_IS_COMPAT]
			      [at_most((u32)call->number, SYSCALL_NUMBERS)];
}

static __always_inline u32 error_of(s64 result)
{
	return result < 0 && result >= -HIGHEST_ERRNO ? -result : 0;
}

static __always_inline struct draft *find_draft(enum draft_owner owner)
{
	return bpf_map_lookup_elem(&drafts, &(u32){ owner });
}

static __always_inline void send(void *context, void *events, struct draft *draft)
{
	bpf_perf_event_output(context, events, BPF_F_CURRENT_CPU, draft->bytes,
			      at_most(draft->size, sizeof(draft->bytes)));
}

static __always_inline struct syscall_copy copy_at(const struct call_header *call, u64 index)
{
	struct syscall_copy copy;

	__builtin_memcpy(
		&copy, (void *)&rule_for(call)->plan.copies[at_most(index, SYSCALL_MAX_COPIES - 1)],
		sizeof(copy));
	return copy;
}

// Makes the draft's `index`th copy if `time` is its time. Returns false past the end of the plan.
VERIFIED_ONCE int copy_if_due(struct draft *draft, u64 index, enum copy_time time)
{
	if (!draft)
		return false;
	struct syscall_copy copy = copy_at(&draft->entry.header, index);

	draft->has_faulted = false;
	if (copy.time == time)
		copy_by_method(draft, &copy, draft_register(draft, copy.pointer),
			       settings.string_size);
	return copy.method != COPY_NOTHING;
}

// Returns a bit for each copy that met unreadable memory.
VERIFIED_ONCE int copy_all_due(struct draft *draft, enum copy_time time)
{
	u32 faulted = 0;

	for (u32 i = 0; draft && i < SYSCALL_MAX_COPIES && copy_if_due(draft, i, time); i++)
		faulted |= draft->has_faulted << i;
	return faulted;
}

// After an exec the caller's memory is gone, but the kernel has put the path and the arguments on
// the new stack. They are sent as if from their old addresses.
VERIFIED_ONCE int recover_from_stack(struct draft *draft, u64 index, bool has_path,
				     bool has_arguments)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct piece_header *piece = draft_next_piece(draft);

	if (!piece)
		return 0;
	struct syscall_copy copy = copy_at(&draft->entry.header, index);
	u64 size = draft->size, address = 0;

	if (copy.method == COPY_STRING && has_path)
		address = BPF_CORE_READ(task, mm, env_end);
	else if (copy.method == COPY_STRING_ARRAY && has_arguments)
		address = BPF_CORE_READ(task, mm, start_stack) + draft->word_size;
	copy_by_method(draft, &copy, address, settings.string_size);
	if (draft->size != size)
		piece->address = draft_register(draft, copy.pointer);
	return 0;
}

// By the time a call ends, it has itself brought in the pages that were missing at its entry.
VERIFIED_ONCE int retry_copy(struct draft *draft, struct followed_task *state, u64 index)
{
	if (!draft || !state || !(state->faulted_copies >> index & 1))
		return 0;
	const struct call_header *call = &state->call.header;
	bool was_compat = call->flags & CALL_IS_COMPAT;

	draft->exit.header.flags |= CALL_HAS_LATE_INPUTS;
	if (!rule_for(call)->execs || draft->result)
		return copy_if_due(draft, index, COPY_AT_ENTRY);
	return recover_from_stack(draft, index, state->stack_has_path,
				  state->stack_has_arguments &&
					  was_compat == call_is_compat(bpf_get_current_task_btf()));
}

static __always_inline void begin_capture(struct draft *draft, const struct call_entry *call)
{
	__builtin_memcpy(draft->registers, call->registers, sizeof(draft->registers));
	draft->word_size = call->header.flags & CALL_IS_COMPAT ? sizeof(u32) : sizeof(u64);
	draft->kind = PIECE_INPUT;
}

VERIFIED_ONCE int capture_entry(struct draft *draft, struct followed_task *state)
{
	if (!draft || !state)
		return 0;
	u32 descriptors = rule_for(&state->call.header)->plan.fd_registers;

	begin_capture(draft, &state->call);
	for (u32 i = 0; i < SYSCALL_REGISTERS; i++) {
		if (descriptors >> i & 1)
			name_descriptor(draft, draft->registers[i]);
	}
	state->faulted_copies = copy_all_due(draft, COPY_AT_ENTRY);
	return 0;
}

VERIFIED_ONCE int capture_exit(struct draft *draft, struct followed_task *state)
{
	if (!draft || !state)
		return 0;
	begin_capture(draft, &state->call);
	draft->result = draft->exit.result;
	if (rule_for(&state->call.header)->plan.returns_fd && draft->result >= 0)
		name_descriptor(draft, draft->result);
	for (u32 i = 0; state->faulted_copies && i < SYSCALL_MAX_COPIES; i++)
		retry_copy(draft, state, i);
	draft->kind = PIECE_OUTPUT;
	copy_all_due(draft, error_of(draft->result) ? COPY_ON_FAILURE : COPY_ON_SUCCESS);
	return 0;
}

// Turns socketcall(n, args) into the call that it stands for.
VERIFIED_ONCE int unwrap_socketcall(struct call_entry *call)
{
	if (!call || call->registers[0] >= SYSCALL_NUMBERS - SYSCALL_SOCKETCALLS)
		return 0;
	const u32 *words = (void *)call->registers[1];

	call->header.number = SYSCALL_SOCKETCALLS + call->registers[0];
	for (u32 i = 0; i < SYSCALL_REGISTERS; i++) {
		u32 word;

		bpf_probe_read_user(&word, sizeof(word), words + i);
		call->registers[i] = word;
	}
	return 0;
}

static __always_inline void read_call(const struct pt_regs *regs, s32 number,
				      struct call_entry *call)
{
	bool is_compat = call_is_compat(bpf_get_current_task_btf());

	call->header =
		(struct call_header){ .number = number, .flags = is_compat ? CALL_IS_COMPAT : 0 };
	call_read_registers(regs, is_compat, call->registers);
	if (rule_for(&call->header)->multiplexes)
		unwrap_socketcall(call);
}

// Whoever selects a call also wants the restart_syscall that continues it.
VERIFIED_ONCE int is_selected(struct followed_task *state, struct call_header *call)
{
	if (!state || !call)
		return false;
	const volatile struct call_rule *rule = rule_for(call);

	if (state->awaits_launch && !rule->execs)
		return false;
	return (rule->is_selected || (rule->restarts && state->awaits_restart)) &&
	       is_in_watched_place();
}

SEC("tp_btf/sys_enter")
int BPF_PROG(perch_sys_enter, struct pt_regs *regs, long number)
{
	struct followed_task *state = current_followed();
	struct draft *draft = state ? find_draft(DRAFT_OF_ENTRY) : NULL;

	if (!draft)
		return 0;
	struct call_header *header = &draft->entry.header;

	read_call(regs, number, &draft->entry);
	bool is_wanted = is_selected(state, header);

	state->awaits_restart = false;
	state->phase = is_wanted ? PHASE_IN_SELECTED_CALL : PHASE_IN_SKIPPED_CALL;
	if (!is_wanted)
		return 0;
	header->serial = state->call.header.serial + 1;
	header->flags |= state->awaits_launch ? CALL_LAUNCHES : 0;
	state->call = draft->entry;
	if (settings.sums && !rule_for(header)->never_returns) {
		state->start_time = bpf_ktime_get_ns();
		return 0;
	}
	draft->size = sizeof(draft->entry);
	if (settings.captures)
		capture_entry(draft, state);
	send(ctx, &entries, draft);
	return 0;
}

// Returns false if there is no room. A key belongs to one thread, so nothing need be atomic.
VERIFIED_ONCE int add_to_tally(struct call_exit *call)
{
	const struct task_struct *task = bpf_get_current_task_btf();

	if (!call)
		return false;
	struct tally_key key = { task_pid(task), task_tid(task), call->header.number,
				 call->header.flags & CALL_IS_COMPAT, error_of(call->result) };
	struct tally *tally = bpf_map_lookup_elem(&tallies, &key);
	struct tally first = { 0 };

	if (tally) {
		tally_add(tally, call->duration);
		return true;
	}
	tally_add(&first, call->duration);
	return !bpf_map_update_elem(&tallies, &key, &first, BPF_ANY);
}

// These two return whether the draft is to be sent.
VERIFIED_ONCE int finish_call(struct draft *draft, struct followed_task *state)
{
	if (!draft || !state)
		return false;
	draft->exit.header = state->call.header;
	state->awaits_restart = draft->exit.result == -ERESTART_RESTARTBLOCK;
	if (settings.captures)
		capture_exit(draft, state);
	if (!settings.sums)
		return true;
	draft->exit.header.flags |= CALL_IS_UNSUMMED;
	draft->exit.duration = bpf_ktime_get_ns() - state->start_time;
	return !state->awaits_launch && !add_to_tally(&draft->exit);
}

// The call began before tracing did, or in the parent, or was turned away by seccomp.
static __always_inline bool finish_unseen_call(struct draft *draft, struct followed_task *state,
					       const struct pt_regs *regs)
{
	bool is_compat = call_is_compat(bpf_get_current_task_btf());

	draft->exit.header = (struct call_header){ .number = call_number(regs),
						   .flags = is_compat ? CALL_IS_COMPAT : 0 };
	return is_selected(state, &draft->exit.header);
}

SEC("tp_btf/sys_exit")
int BPF_PROG(perch_sys_exit, struct pt_regs *regs, long result)
{
	struct followed_task *state = current_followed();
	struct draft *draft = state ? find_draft(DRAFT_OF_EXIT) : NULL;

	if (!draft)
		return 0;
	enum call_phase phase = state->phase;

	state->phase = PHASE_OUTSIDE;
	if (phase == PHASE_IN_SKIPPED_CALL)
		return 0;
	// The kernel leaves the upper half of a 32-bit call's result as it happens to be.
	if (call_is_compat(bpf_get_current_task_btf()) && error_of((s32)result))
		result = (s32)result;
	draft->exit = (struct call_exit){ .result = result };
	draft->size = sizeof(draft->exit);
	if (phase == PHASE_OUTSIDE ? finish_unseen_call(draft, state, regs) :
				     finish_call(draft, state))
		send(ctx, &exits, draft);
	return 0;
}
