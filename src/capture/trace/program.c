// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/trace/program.h"

#include <unistd.h>

#include "base/file.h"
#include "capture/trace/abi.h"
#include "kernel/machine.h"

extern const struct bytes syscalls_bpf_o;

static struct call_rule rule_for(const struct syscall_selection *selection, enum syscall_abi abi,
				 u32 number)
{
	const struct syscall *call = syscall_find(abi, number);
	struct call_rule rule = { .is_selected = syscall_selection_has(selection, abi, number) };

	if (!call)
		return rule;
	rule.plan = call->plan;
	rule.execs = call->traits & SYSCALL_EXECS;
	rule.restarts = call->traits & SYSCALL_RESTARTS;
	rule.multiplexes = call->traits & SYSCALL_MULTIPLEXES;
	rule.never_returns = call->traits & SYSCALL_NEVER_RETURNS;
	rule.is_urgent = call->traits & (SYSCALL_EXECS | SYSCALL_FORKS | SYSCALL_NEVER_RETURNS);
	for (u32 i = 0; i < SYSCALL_MAX_COPIES && call->plan.copies[i].method; i++)
		rule.due_copies[call->plan.copies[i].time] |= BIT(i);
	return rule;
}

// Other events may come from within a call, and are to be shown after its beginning.
static bool holds_entries(const struct trace_settings *settings)
{
	return !settings->needs_only_sums && !settings->capture.events.count;
}

static struct error *set_constants(struct bpf_unit *program, const struct trace_settings *settings,
				   const struct target *target)
{
	AUTO_FREE struct program_settings *constants = xcalloc(1, sizeof(*constants));
	u32 pid_namespace = machine_pid_namespace();

	constants->pid_namespace = pid_namespace == INITIAL_PID_NAMESPACE ? 0 : pid_namespace;
	constants->string_size = settings->string_size;
	constants->follows_all = target->kind == TARGET_CPUS;
	constants->inherits = recorder_settings_inherits(&settings->capture);
	constants->checks_cpu = target->kind == TARGET_CPUS && target->cpu_list;
	constants->checks_cgroup = settings->cgroup;
	constants->captures = settings->needs_arguments;
	constants->sums = settings->needs_only_sums;
	constants->holds_entries = holds_entries(settings);
	for (u32 is_compat = 0; is_compat < ARRAY_SIZE(constants->rules); is_compat++) {
		for (u32 number = 0; number <= SYSCALL_NUMBERS; number++)
			constants->rules[is_compat][number] =
				rule_for(&settings->selection, host_abi(is_compat), number);
	}
	return bpf_unit_set_constants(program, constants, sizeof(*constants));
}

static struct error *add_listing(struct bpf_unit *program, enum listing_kind kind, u32 id)
{
	return bpf_unit_store(program, "listings", &(struct listing){ kind, id }, &(u8){ true });
}

// Listing a whole process also catches the threads that it has started since they were counted.
static struct error *fill_listings(struct bpf_unit *program, const struct trace_settings *settings,
				   const struct target *target)
{
	bool takes_processes = !target->tid_list && recorder_settings_inherits(&settings->capture);

	TRY(add_listing(program, LISTED_EXCLUDED, getpid()));
	vector_for_each(pid, &settings->excluded)
		TRY(add_listing(program, LISTED_EXCLUDED, *pid));
	vector_for_each(cpu, &target->cpus)
		TRY(add_listing(program, LISTED_CPU, *cpu));
	vector_for_each(thread, &target->threads)
		TRY(takes_processes ? add_listing(program, LISTED_PROCESS, thread->pid) :
				      add_listing(program, LISTED_THREAD, thread->tid));
	return NULL;
}

static struct error *set_cgroup(struct bpf_unit *program, const char *name)
{
	AUTO_CLOSE int fd = -1;

	TRY(machine_open_cgroup(name, &fd));
	return bpf_unit_store(program, "cgroup", &(u32){ 0 }, &fd);
}

static struct error *start(struct bpf_unit *program, const struct trace_settings *settings,
			   const struct target *target)
{
	enum { TRACER_AND_WORKLOAD = 2 };

	TRY(set_constants(program, settings, target));
	TRY(bpf_unit_resize_map(program, "listings",
				TRACER_AND_WORKLOAD + settings->excluded.count +
					target->cpus.count + target->threads.count));
	if (!holds_entries(settings))
		bpf_unit_omit_program(program, "perch_switch");
	TRY(bpf_unit_load(program));
	TRY(fill_listings(program, settings, target));
	if (settings->cgroup)
		TRY(set_cgroup(program, settings->cgroup));
	return bpf_unit_attach(program);
}

struct error *syscall_program_start(const struct trace_settings *settings,
				    const struct target *target, struct bpf_unit **program)
{
	struct error *error =
		bpf_unit_open("perch", syscalls_bpf_o, settings->is_verbose, program) ?:
			start(*program, settings, target);

	if (error) {
		bpf_unit_close(*program);
		*program = NULL;
	}
	return error;
}

static struct error *connect_event(struct bpf_unit *program, const char *map,
				   const struct event *event)
{
	vector_for_each(descriptor, &event->descriptors)
		TRY(bpf_unit_store(program, map, &descriptor->cpu, &descriptor->fd));
	return NULL;
}

struct error *syscall_program_connect(struct bpf_unit *program, const struct event *entries,
				      const struct event *exits, const struct target *target)
{
	TRY(connect_event(program, "entries", entries));
	TRY(connect_event(program, "exits", exits));
	if (target->kind != TARGET_WORKLOAD)
		return NULL;
	return add_listing(program, LISTED_WORKLOAD, target->threads.items[0].tid);
}

static void read_missed_tasks(void *count, const void *key, const void *variables)
{
	memcpy(count, variables, sizeof(u64));
}

struct program_misses syscall_program_stop(struct bpf_unit *program)
{
	bpf_unit_detach(program);
	struct program_misses misses = { .runs = bpf_unit_missed_runs(program) };

	bpf_unit_for_each(program, ".bss", read_missed_tasks, &misses.tasks);
	return misses;
}

void syscall_program_read_tallies(const struct bpf_unit *program,
				  void (*visit)(void *context, const void *key, const void *tally),
				  void *context)
{
	bpf_unit_for_each(program, "tallies", visit, context);
}
