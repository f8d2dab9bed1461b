// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>

#include "capture/record/recorder.h"
#include "capture/record/ring_set.h"
#include "cmd/command.h"
#include "kernel/event/parse.h"

#define BYTES_PER_MB (1024.0 * 1024.0)

static struct error *enable_call_graph(void *field, const char *value)
{
	struct call_graph *call_graph = field;

	if (call_graph->mode == CALL_GRAPH_NONE)
		call_graph->mode = CALL_GRAPH_FP;
	return NULL;
}

static struct error *parse_call_graph(void *field, const char *value)
{
	return call_graph_parse(field, value);
}

static void disable_call_graph(void *field)
{
	*(struct call_graph *)field = (struct call_graph){ 0 };
}

static struct error *parse_period(void *field, const char *value)
{
	u64 *period = field;

	if (!parse_u64(value, period) || !*period || *period > INT64_MAX)
		return error_create("'%s' is not a positive number of events", value);
	return NULL;
}

// For options that ask for what perch does anyway. Unlike a flag, these cannot be negated.
static struct error *always_so(void *settings, const char *value)
{
	return NULL;
}

#define NO_AUX "perch does not record AUX buffers (Intel PT, BTS, SPE)"
#define NO_BPF "perch does not load BPF scriptlets"
#define NO_BRANCHES_OPTION "use the event term branch_type instead"
#define NO_REGISTERS "perch samples registers only for --call-graph dwarf"
#define ONE_FILE "perch writes one file for the whole run"
#define ONE_THREAD "perch writes from one thread, in large blocks"
#define WHOLE_RUN "perch records from the start of the run to its end"
#define ALL_TASKS "perch always describes existing tasks in full, before the first sample"
#define NO_KERNEL_IMAGE "perch does not read the kernel's image while recording"

#define OPTION_SETTINGS struct recorder_settings
static const struct option_spec record_options[] = {
	OPT_INCLUDE(events, event_options),
	OPT_INCLUDE(target, target_options),
	OPT_CALLBACK('F', "freq", sampling.frequency, "hz", sampling_parse_frequency,
		     "samples a second, or 'max' (default: 4000)"),
	OPT_CALLBACK('c', "count", sampling.period, "n", parse_period,
		     "take a sample every n events"),
	OPT_CALLBACK('g', NULL, sampling.call_graph, NULL, enable_call_graph,
		     "record stacks, by frame pointer unless --call-graph says otherwise"),
	OPT_CALLBACK(
		0, "call-graph", sampling.call_graph, "method", parse_call_graph,
		"record stacks: unwind, fp[,FRAMES], or dwarf[,BYTES] to keep stack copies (8192)",
		.negate = disable_call_graph),
	OPT_FLAG('i', "no-inherit", sampling.no_inherit, "leave out new threads and children"),
	OPT_STRING('o', "output", output, "file",
		   "where to write; '-' for standard output (default: perf.data)"),
	OPT_CALLBACK('m', "mmap-pages", ring_pages, "pages", ring_set_parse_pages,
		     "each CPU's buffer, in pages or with a unit: B, K, M or G"),
	OPT_FLAG('q', "quiet", quiet, "print only errors"),
	OPT_INCLUDE(switches, attr_switch_options),
	OPT_FLAG('B', "no-buildid", no_build_ids, "leave out the binaries' build ids"),
	OPT_ACTION(0, "buildid-all", NULL, always_so,
		   "keep the build id of every mapped binary (always so)"),
	OPT_ACTION('N', "no-buildid-cache", NULL, always_so,
		   "copy no binaries into ~/.debug (always so)"),
	OPT_ACTION(0, "no-bpf-event", NULL, always_so,
		   "leave out the loading of BPF programs (always so)"),
	OPT_ACTION(0, "timestamp-boundary", NULL, always_so,
		   "note the times of the first and last samples (always so)"),

	OPT_REFUSED('b', "branch-any", NO_BRANCHES_OPTION),
	OPT_REFUSED('j', "branch-filter", NO_BRANCHES_OPTION),
	OPT_REFUSED('D', "delay", WHOLE_RUN),
	OPT_REFUSED('G', "cgroup", "perch records tasks or CPUs, not cgroups"),
	OPT_REFUSED('I', "intr-regs", NO_REGISTERS),
	OPT_REFUSED('n', "no-samples", "use 'perch stat' to count without sampling"),
	OPT_REFUSED('r', "realtime", "start perch under 'chrt --reset-on-fork' instead"),
	OPT_REFUSED('S', "snapshot", NO_AUX),
	OPT_REFUSED('u', "uid", "name the user's processes with -p instead"),
	OPT_REFUSED('v', "verbose", "'perch evlist -v' shows how the events were opened"),
	OPT_REFUSED('z', "compression-level", "perch reads compressed recordings but writes none"),
	OPT_REFUSED(0, "affinity", ONE_THREAD),
	OPT_REFUSED(0, "aio", ONE_THREAD),
	OPT_REFUSED(0, "all-cgroups", "perch does not record the cgroups of samples"),
	OPT_REFUSED(0, "aux-sample", NO_AUX),
	OPT_REFUSED(0, "clang-opt", NO_BPF),
	OPT_REFUSED(0, "clang-path", NO_BPF),
	OPT_REFUSED(0, "control", WHOLE_RUN),
	OPT_REFUSED(0, "debuginfod", "perch needs no debug files while recording"),
	OPT_REFUSED(0, "dry-run", "record 'true' to /dev/null to try out options"),
	OPT_REFUSED(0, "group", "write the group as -e '{first,second}' instead"),
	OPT_REFUSED(0, "kcore", NO_KERNEL_IMAGE),
	OPT_REFUSED(0, "max-size", WHOLE_RUN),
	OPT_REFUSED(0, "mmap-flush", ONE_THREAD),
	OPT_REFUSED(0, "no-buffering", "perch writes out its buffers five times a second"),
	OPT_REFUSED(0, "num-thread-synthesize", ALL_TASKS),
	OPT_REFUSED(0, "off-cpu", "record -e sched:sched_switch -g to see where tasks block"),
	OPT_REFUSED(0, "overwrite", WHOLE_RUN),
	OPT_REFUSED(0, "per-thread", "perch keeps one buffer for each CPU"),
	OPT_REFUSED(0, "proc-map-timeout", ALL_TASKS),
	OPT_REFUSED(0, "running-time", "use -s, which also records those times"),
	OPT_REFUSED(0, "strict-freq", "perch warns when it has to lower the frequency"),
	OPT_REFUSED(0, "switch-max-files", ONE_FILE),
	OPT_REFUSED(0, "switch-output", ONE_FILE),
	OPT_REFUSED(0, "switch-output-event", ONE_FILE),
	OPT_REFUSED(0, "synth", ALL_TASKS),
	OPT_REFUSED(0, "tail-synthesize", ALL_TASKS),
	OPT_REFUSED(0, "threads", ONE_THREAD),
	OPT_REFUSED(0, "timestamp-filename", "put the time in the name that you give to -o"),
	OPT_REFUSED(0, "user-regs", NO_REGISTERS),
	OPT_REFUSED(0, "vmlinux", NO_KERNEL_IMAGE),
	OPT_END,
};

static void report_losses(const struct record_totals *totals)
{
	u64 lost = totals->overflowed + totals->dropped;

	if (lost)
		warning_report("lost %" PRIu64 " of %" PRIu64 " events (%.2f%%).%s", lost,
			       lost + totals->samples, 100.0 * lost / (lost + totals->samples),
			       totals->overflowed ?
				       " Give -m a larger buffer, or sample less often." :
				       "");
	if (totals->throttles)
		warning_report(
			"the kernel paused sampling %" PRIu64
			" times. Sample less often, or raise kernel.perf_event_max_sample_rate.",
			totals->throttles);
}

static void report_result(const struct recorder_result *result)
{
	AUTO_TEXT name = { 0 };

	text_append_name(&name, result->output_name, 0);
	fprintf(stderr, "[ perch record: Woken up %" PRIu64 " times to write data ]\n",
		result->wakeups);
	report_losses(&result->totals);
	fprintf(stderr, "[ perch record: Captured and wrote %.3f MB %s (%" PRIu64 " samples) ]\n",
		result->bytes / BYTES_PER_MB, text_string(&name), result->totals.samples);
}

static struct error *record_with(struct invocation *invocation, struct recorder_settings *settings)
{
	struct recorder_result result = { 0 };
	struct error *error = attr_switches_check(&settings->switches);

	if (error)
		return invocation_usage_error(invocation, error);
	settings->workload = invocation->arguments;
	settings->command_line = invocation->command_line;
	TRY(recorder_run(settings, &result));
	invocation->status = result.exit_status;
	if (!settings->quiet)
		report_result(&result);
	return NULL;
}

static struct error *run_record(struct invocation *invocation)
{
	struct recorder_settings settings = { 0 };
	struct error *error =
		invocation_parse(invocation, &settings) ? record_with(invocation, &settings) : NULL;

	event_list_deinit(&settings.events);
	target_deinit(&settings.target);
	return error;
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample a command, running tasks or whole CPUs into perf.data",
	.usage = "[<options>] [--] <command> [<arguments>]\n"
		 "[<options>] {-p <pids> | -t <tids> | -a | -C <cpus>} [<command>]",
	.options = record_options,
	.operands = OPERANDS_WORKLOAD,
	.run = run_record,
};
