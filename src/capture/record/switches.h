// SPDX-License-Identifier: GPL-2.0-or-later
// The options of record that only turn on or off something in every event's attr.
#pragma once

#include <time.h>

#include "base/terminal/options.h"
#include "kernel/event/event.h"

struct clock_choice {
	bool is_set;
	clockid_t id;
};

// All zeroes changes nothing.
struct attr_switches {
	enum choice time;
	enum choice period;
	bool data;
	bool physical_data;
	bool data_page_size;
	bool code_page_size;
	bool raw;
	bool weight;
	bool transaction;
	bool cpu;
	bool identifier;
	bool thread_counts;
	bool all_user;
	bool all_kernel;
	bool user_callchains;
	bool kernel_callchains;
	bool switch_events;
	bool namespaces;
	bool cgroups;
	bool no_buffering;
	bool no_samples;
	bool running_time;
	bool build_id_in_mmap;
	struct clock_choice clock;
};

// Its settings struct is a `struct attr_switches`.
extern const struct option_spec attr_switch_options[];

struct error *attr_switches_check(const struct attr_switches *switches) MUST_CHECK;
// For events that are configured but not yet open.
void attr_switches_apply(const struct attr_switches *switches, const struct event_list *events);
