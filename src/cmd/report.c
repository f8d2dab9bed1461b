// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/parse.h"
#include "cmd/command.h"
#include "cmd/report_options.h"
#include "view/dump.h"
#include "view/header.h"
#include "view/record_counts.h"
#include "view/task_list.h"

#define DEFAULT_PARENTS "^sys_|^do_page_fault"
#define DEFAULT_TIME_QUANTUM (100 * NSEC_PER_MSEC)

struct report {
	struct report_options options;
	struct session *session;
	struct columns columns;
	regex_t parents;
	regex_t opaque_functions;
};

static struct error *compile_pattern(const char *option, const char *pattern, regex_t *storage,
				     const regex_t **compiled)
{
	int code = regcomp(storage, pattern, REG_EXTENDED | REG_NOSUB);
	char problem[128];

	if (code) {
		regerror(code, storage, problem, sizeof(problem));
		return error_create("%s: '%s' is not a regular expression: %s", option, pattern,
				    problem);
	}
	*compiled = storage;
	return NULL;
}

static struct error *check_options(struct report_options *options, const struct arguments *operands)
{
	if (operands->count > 1)
		return error_create("unexpected argument '%s'", operands->words[1]);
	if (operands->count)
		options->profile.function_filter = operands->words[0];
	if (options->columns.is_hierarchy && options->columns.fields)
		return error_create(
			"--hierarchy takes its columns from --sort, so it cannot have --fields");
	if (options->columns.is_hierarchy && options->children == CHOICE_YES)
		return error_create(
			"--hierarchy sums each sample once, so it cannot have --children");
	return NULL;
}

static bool has_stacks(const struct perf_event_attr *attr)
{
	return attr->sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER);
}

static bool has_branches(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
	       !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

static bool any_event(const struct session *session,
		      bool (*has)(const struct perf_event_attr *attr))
{
	vector_for_each(event, &session->recording->events) {
		if (has(&(*event)->attr))
			return true;
	}
	return false;
}

static struct error *no_stacks(const char *option)
{
	return error_create(
		"%s needs callchains, and the recording has none\nRecord with -g or --call-graph dwarf.",
		option);
}

// Settles the defaults that depend on what was recorded.
static struct error *settle_stacks(struct report *report)
{
	struct report_options *options = &report->options;
	struct profile_settings *profile = &options->profile;
	const struct graph_style *graph = &options->style.graph;
	bool is_stacked = any_event(report->session, has_stacks);
	bool is_branched = any_event(report->session, has_branches);

	if (graph->is_requested && !is_stacked)
		return no_stacks("-g");
	if (options->branches == CHOICE_YES && !is_branched)
		return error_create(
			"-b needs branch stacks, and the recording has none\nRecord with -b.");
	profile->counts_branches = options->branches == CHOICE_UNSET ?
					   is_branched && !graph->is_requested :
					   options->branches == CHOICE_YES;
	is_stacked &= !profile->counts_branches;
	profile->sums_children =
		is_stacked && options->children != CHOICE_NO && !options->columns.is_hierarchy;
	profile->wants_graphs = is_stacked && graph->shape != GRAPH_NONE;
	profile->graph_key = graph->key;
	profile->is_callers_first =
		options->is_inverted ||
		(graph->callers_first == CHOICE_UNSET ? options->children != CHOICE_NO :
							graph->callers_first == CHOICE_YES);
	return NULL;
}

static struct error *settle_patterns(struct report *report)
{
	struct report_options *options = &report->options;
	struct profile_settings *profile = &options->profile;
	bool wants_parents =
		profile->facts[PLACE_SAMPLED] & FACT_PARENT || profile->requires_parent;

	if ((wants_parents || options->opaque_pattern) && !any_event(report->session, has_stacks))
		return no_stacks(wants_parents ? "the parent key" : "--ignore-callees");
	if (wants_parents)
		TRY(compile_pattern("--parent", options->parent_pattern ?: DEFAULT_PARENTS,
				    &report->parents, &profile->parents));
	if (options->opaque_pattern)
		TRY(compile_pattern("--ignore-callees", options->opaque_pattern,
				    &report->opaque_functions, &profile->opaque_functions));
	return NULL;
}

static struct error *settle(struct report *report, const struct output *output)
{
	struct report_options *options = &report->options;
	struct report_style *style = &options->style;
	const char *no_colour = getenv("NO_COLOR");

	style->is_quiet = options->session.quiet;
	style->is_hierarchy = options->columns.is_hierarchy;
	style->omits_own_frame =
		!options->columns.fields && starts_with(options->columns.sort ?: "", "sym");
	style->time_ranges = options->session.filter.time;
	style->is_coloured = options->colour == CHOICE_UNSET ?
				     output->is_terminal && !(no_colour && *no_colour) :
				     options->colour == CHOICE_YES;
	options->profile.has_full_module_paths = options->verbosity;
	options->profile.has_short_names = options->short_names == CHOICE_YES;
	options->columns.shows_parent = options->parent_pattern;

	TRY(time_choice_settle(&options->profile.time, &report->session->recording->events));
	TRY(settle_stacks(report));
	TRY(columns_init(&report->columns, &options->columns, report->session->recording,
			 &options->profile));
	if (options->profile.function_filter &&
	    !(options->profile.facts[PLACE_SAMPLED] & FACT_FUNCTION))
		return error_create(
			"--symbol-filter picks rows by function\nAdd symbol to --sort, or use --symbols.");
	return settle_patterns(report);
}

static struct error *show_profile(struct report *report, struct output *output)
{
	struct profile profile;

	TRY(settle(report, output));
	struct error *error = profile_init(&profile, report->session, &report->options.profile);

	if (!error && !report->session->sample_count) {
		warning_report("%s has no samples.", recording_name(report->session->recording));
	} else if (!error) {
		if (!report->options.shows_header && !report->options.style.is_quiet)
			text_append_string(
				&output->text,
				"# --header and --header-only show how and where this was recorded.\n#\n");
		error = report_show(&profile, &report->columns, &report->options.style, output);
	}
	profile_deinit(&profile);
	return error;
}

static struct error *show(struct report *report, struct output *output)
{
	struct report_options *options = &report->options;
	struct session *session = report->session;

	options->shows_header |= options->shows_header_only || options->shows_full_header;
	if (options->shows_header)
		header_format(session->recording, options->shows_full_header, &output->text);
	if (options->shows_header_only)
		return NULL;
	if (options->dumps_records)
		return dump_show(session, output);
	if (options->shows_counts)
		return record_counts_show(session, output);
	if (options->shows_tasks || options->shows_mappings)
		return task_list_show(session, options->shows_mappings, output);
	return show_profile(report, output);
}

static struct error *open_and_show(struct report *report, struct invocation *invocation)
{
	struct error *error = check_options(&report->options, &invocation->arguments);

	if (error)
		return invocation_usage_error(invocation, error);
	TRY(session_open(&report->options.session, &report->session));
	TRY(show(report, &invocation->output));
	// Warnings come last, where they are seen: after the text, or after the pager.
	TRY(output_finish(&invocation->output));
	session_warn(report->session);
	return NULL;
}

static struct error *run_report(struct invocation *invocation)
{
	struct report report = {
		.options.profile = { .max_stack = UINT32_MAX,
				     .socket = -1,
				     .time_quantum = DEFAULT_TIME_QUANTUM },
		.options.style.graph = GRAPH_STYLE_DEFAULT,
	};
	struct error *error = invocation_parse(invocation, &report.options) ?
				      open_and_show(&report, invocation) :
				      NULL;

	if (report.options.profile.parents)
		regfree(&report.parents);
	if (report.options.profile.opaque_functions)
		regfree(&report.opaque_functions);
	vector_deinit(&report.options.profile.payload_parts);
	vector_deinit(&report.options.style.widths);
	columns_deinit(&report.columns);
	session_close(report.session);
	return error;
}

const struct command report_command = {
	.name = "report",
	.summary = "Show where a recording's time went",
	.usage = "[<options>] [<part of a function's name>]",
	.options = report_option_table,
	.operands = OPERANDS_ANY,
	.pages = true,
	.run = run_report,
};
