// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/switches.h"

#include <strings.h>

#include "base/parse.h"

static const struct {
	const char *name;
	clockid_t id;
} clocks[] = {
	{ "monotonic", CLOCK_MONOTONIC },
	{ "mono", CLOCK_MONOTONIC },
	{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
	{ "raw", CLOCK_MONOTONIC_RAW },
	{ "realtime", CLOCK_REALTIME },
	{ "real", CLOCK_REALTIME },
	{ "boottime", CLOCK_BOOTTIME },
	{ "boot", CLOCK_BOOTTIME },
	{ "tai", CLOCK_TAI },
};

static struct error *parse_clock(void *field, const char *value)
{
	static const char prefix[] = "CLOCK_";
	const char *name =
		value + (strncasecmp(value, prefix, strlen(prefix)) ? 0 : strlen(prefix));
	s64 number;

	if (!parse_s64(value, &number))
		number = -1;
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (!strcasecmp(name, clocks[i].name) || number == clocks[i].id) {
			*(struct clock_choice *)field = (struct clock_choice){ true, clocks[i].id };
			return NULL;
		}
	}
	return error_create(
		"'%s' is not a clock: use monotonic, monotonic_raw, realtime, boottime or tai",
		value);
}

#define OPTION_SETTINGS struct attr_switches
const struct option_spec attr_switch_options[] = {
	OPT_CHOICE('T', "timestamp", time, "give each sample its time"),
	OPT_CHOICE('P', "period", period, "give each sample its period"),
	OPT_FLAG('d', "data", data, "give each sample the data address and its source"),
	OPT_FLAG(0, "phys-data", physical_data, "give each sample the physical data address"),
	OPT_FLAG(0, "data-page-size", data_page_size, "give each sample the data's page size"),
	OPT_FLAG(0, "code-page-size", code_page_size, "give each sample the code's page size"),
	OPT_FLAG('R', "raw-samples", raw, "give each sample its raw payload, time and CPU"),
	OPT_FLAG('W', "weight", weight, "give each sample its weight, such as a latency"),
	OPT_FLAG(0, "transaction", transaction, "give each sample its transaction flags"),
	OPT_FLAG(0, "sample-cpu", cpu, "give each sample its CPU"),
	OPT_FLAG(0, "sample-identifier", identifier, "start each sample with its event's id"),
	OPT_FLAG('s', "stat", thread_counts, "record each child thread's counts when it exits"),
	OPT_CALLBACK('k', "clockid", clock, "clock", parse_clock,
		     "take times from this clock, such as monotonic"),
	OPT_FLAG(0, "all-user", all_user, "sample only user code"),
	OPT_FLAG(0, "all-kernel", all_kernel, "sample only the kernel"),
	OPT_FLAG(0, "user-callchains", user_callchains, "keep only the user part of each stack"),
	OPT_FLAG(0, "kernel-callchains", kernel_callchains,
		 "keep only the kernel part of each stack"),
	OPT_FLAG(0, "switch-events", switch_events, "record context switches"),
	OPT_FLAG(0, "namespaces", namespaces, "record the namespaces of each task"),
	OPT_FLAG(0, "all-cgroups", cgroups, "give each sample its cgroup"),
	OPT_FLAG(0, "no-buffering", no_buffering, "write each sample out as soon as it is taken"),
	OPT_FLAG('n', "no-samples", no_samples, "only count, as for -s"),
	OPT_FLAG(0, "running-time", running_time,
		 "add the times enabled and running to the counts that :S reads"),
	OPT_FLAG(0, "buildid-mmap", build_id_in_mmap,
		 "have the kernel read each build id as the file is mapped"),
	OPT_END,
};

struct error *attr_switches_check(const struct attr_switches *switches)
{
	if (switches->all_user && switches->all_kernel)
		return error_create("--all-user and --all-kernel together leave nothing to sample");
	if (switches->user_callchains && switches->kernel_callchains)
		return error_create(
			"--user-callchains and --kernel-callchains together leave no stack; give neither for both parts");
	return NULL;
}

static u64 fields_turned_on(const struct attr_switches *switches)
{
	const struct {
		bool wanted;
		u64 fields;
	} rows[] = {
		{ switches->time == CHOICE_YES, PERF_SAMPLE_TIME },
		{ switches->period == CHOICE_YES, PERF_SAMPLE_PERIOD },
		{ switches->data, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC },
		{ switches->physical_data, PERF_SAMPLE_PHYS_ADDR },
		{ switches->data_page_size, PERF_SAMPLE_DATA_PAGE_SIZE },
		{ switches->code_page_size, PERF_SAMPLE_CODE_PAGE_SIZE },
		{ switches->raw, PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU },
		{ switches->weight, PERF_SAMPLE_WEIGHT_STRUCT },
		{ switches->transaction, PERF_SAMPLE_TRANSACTION },
		{ switches->cpu, PERF_SAMPLE_CPU },
		{ switches->cgroups, PERF_SAMPLE_CGROUP },
		{ switches->identifier, PERF_SAMPLE_IDENTIFIER },
	};
	u64 fields = 0;

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		fields |= rows[i].wanted ? rows[i].fields : 0;
	return fields;
}

static void apply_to_tracking(const struct attr_switches *switches, struct perf_event_attr *attr)
{
	attr->mmap_data |= switches->data;
	attr->namespaces |= switches->namespaces;
	attr->cgroup |= switches->cgroups;
	attr->build_id |= switches->build_id_in_mmap;
}

static void apply_to_any(const struct attr_switches *switches, struct perf_event_attr *attr)
{
	attr->sample_type |= fields_turned_on(switches);
	if (switches->time == CHOICE_NO)
		attr->sample_type &= ~PERF_SAMPLE_TIME;
	if (switches->period == CHOICE_NO)
		attr->sample_type &= ~PERF_SAMPLE_PERIOD;
	attr->inherit_stat |= switches->thread_counts;
	if (switches->thread_counts || switches->running_time)
		attr->read_format |=
			PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (switches->no_buffering)
		attr->wakeup_events = 1;
	if (switches->no_samples)
		attr->sample_period = 0;
	if (switches->all_user || switches->all_kernel) {
		attr->exclude_kernel = switches->all_user;
		attr->exclude_user = switches->all_kernel;
	}
	if (attr->sample_type & PERF_SAMPLE_CALLCHAIN) {
		attr->exclude_callchain_kernel |= switches->user_callchains;
		attr->exclude_callchain_user |= switches->kernel_callchains;
	}
	if (switches->clock.is_set) {
		attr->use_clockid = true;
		attr->clockid = switches->clock.id;
	}
}

void attr_switches_apply(const struct attr_switches *switches, const struct event_list *events)
{
	struct perf_event_attr *first = &events->items[0]->attr;

	vector_for_each(event, events) {
		struct perf_event_attr *attr = &(*event)->attr;

		apply_to_any(switches, attr);
		if ((*event)->is_tracking)
			apply_to_tracking(switches, attr);
		// Switches are as many as samples, so a flight recorder overwrites them too.
		if (first->write_backward ? attr == first : (*event)->is_tracking)
			attr->context_switch |= switches->switch_events;
	}
}
