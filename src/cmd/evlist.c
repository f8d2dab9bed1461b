// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/evlist.h"
#include "cmd/command.h"
#include "perfdata/recording.h"

struct evlist_settings {
	const char *input;
	bool force;
	struct evlist_style style;
};

#define OPTION_SETTINGS struct evlist_settings
static const struct option_spec evlist_options[] = {
	OPT_STRING('i', "input", input, "file", "the recording to read, or - for standard input"),
	OPT_FLAG('f', "force", force, "read a recording that belongs to another user"),
	OPT_FLAG('v', "verbose", style.attr, "show each event's attr"),
	OPT_FLAG('F', "freq", style.frequency, "show each event's sampling frequency or period"),
	OPT_FLAG('g', "group", style.groups, "show each group on one line"),
	OPT_FLAG(0, "trace-fields", style.trace_fields, "show the fields of tracepoints"),
	OPT_END,
};

static struct error *run_evlist(struct invocation *invocation)
{
	struct evlist_settings settings = { .input = "perf.data" };
	const struct evlist_style *style = &settings.style;
	struct recording *recording;

	if (!invocation_parse(invocation, &settings))
		return NULL;
	if (style->groups && (style->attr || style->frequency || style->trace_fields))
		return invocation_usage_error(
			invocation,
			error_create(
				"--group shows names only: leave out -v, -F and --trace-fields"));
	TRY(recording_open(settings.input, settings.force, &recording));
	evlist_format(&recording->events, style, &invocation->output.text);
	recording_close(recording);
	return NULL;
}

const struct command evlist_command = {
	.name = "evlist",
	.summary = "List the events in a recording",
	.usage = "[<options>]",
	.options = evlist_options,
	.run = run_evlist,
};
