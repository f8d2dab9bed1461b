// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/report_options.h"

#include "base/parse.h"

#define WIDEST_COLUMN 65535

static struct error *parse_graph(void *style, const char *value)
{
	return graph_style_parse(style, value);
}

static void negate_graph(void *field)
{
	struct graph_style *style = field;

	style->shape = GRAPH_NONE;
	style->is_requested = false;
}

static struct error *parse_percent_limit(void *field, const char *value)
{
	struct report_style *style = field;
	double limit;

	if (!parse_double(value, &limit) || limit < 0 || limit > 100)
		return error_create("expects a number from 0 to 100, not '%s'", value);
	style->ranking.least_percent = style->graph.least_percent = limit;
	return NULL;
}

static struct error *parse_percentage(void *is_relative, const char *value)
{
	*(bool *)is_relative = !strcmp(value, "relative");
	if (*(bool *)is_relative || !strcmp(value, "absolute"))
		return NULL;
	return error_create("expects 'relative' or 'absolute', not '%s'", value);
}

static struct error *parse_colour(void *field, const char *value)
{
	enum choice *colour = field;

	if (!value || !strcmp(value, "always"))
		*colour = CHOICE_YES;
	else if (!strcmp(value, "never"))
		*colour = CHOICE_NO;
	else if (!strcmp(value, "auto"))
		*colour = CHOICE_UNSET;
	else
		return error_create("expects 'always', 'never' or 'auto', not '%s'", value);
	return NULL;
}

static struct error *parse_widths(void *field, const char *value)
{
	struct u32_list *widths = field;

	widths->count = 0;
	return parse_number_ranges(value, WIDEST_COLUMN, widths);
}

static struct error *parse_separator(void *field, const char *value)
{
	if (!*value || *value == '.')
		return error_create(
			"cannot be empty or '.', which replaces the separator within names");
	*(const char **)field = value;
	return NULL;
}

static struct error *parse_time_quantum(void *quantum, const char *value)
{
	static const struct {
		const char *suffix;
		u64 nanoseconds;
	} units[] = { { "s", NSEC_PER_SEC },
		      { "ms", NSEC_PER_MSEC },
		      { "us", NSEC_PER_USEC },
		      { "ns", 1 },
		      { "", 1 } };
	size_t digits = strspn(value, "0123456789");
	AUTO_FREE char *number = xstrndup(value, digits);
	u64 count;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strcmp(value + digits + strspn(value + digits, " "), units[i].suffix) &&
		    parse_u64(number, &count) && count &&
		    !__builtin_mul_overflow(count, units[i].nanoseconds, (u64 *)quantum))
			return NULL;
	}
	return error_create("expects a length of time such as 1s, 50ms, 10us or 100ns, not '%s'",
			    value);
}

#define NO_ANNOTATION "report does not annotate code"
#define NO_TUI "perch has no interactive browser; use --stdio"

#define OPTION_SETTINGS struct report_options
const struct option_spec report_option_table[] = {
	OPT_INCLUDE(session, input_options),
	OPT_INCLUDE(session, analysis_options),
	OPT_INCLUDE(session, filter_options),
	OPT_STRING('d', "dsos", session.filter.modules, "dso[,dso...]",
		   "only samples in these binaries"),
	OPT_STRING(0, "symbol-filter", profile.function_filter, "text",
		   "only functions with this in their name"),
	OPT_INT(0, "socket-filter", profile.socket, "n", "only samples on this processor socket"),
	OPT_FLAG('U', "hide-unresolved", profile.hides_unresolved,
		 "leave out samples and frames that have no symbol"),
	OPT_CALLBACK(0, "profile", profile.time.kind, "on-cpu|off-cpu|wall", time_kind_parse,
		     "only time running, only time blocked, or both in one table"),
	OPT_CALLBACK(0, "percentage", profile.is_relative, "relative|absolute", parse_percentage,
		     "shares of the filtered samples, or of all (default)"),
	OPT_CALLBACK(0, "percent-limit", style, "percent", parse_percent_limit,
		     "leave out smaller rows and branches"),

	OPT_STRING('s', "sort", columns.sort, "key[,key...]",
		   "one row for each combination of these (default: comm,dso,symbol)\n"
		   "pid comm dso symbol parent cpu socket srcline srcfile time addr\n"
		   "cgroup cgroup_id symbol_size dso_size code_page_size transaction\n"
		   "[local_]weight [local_]ins_lat [local_]p_stage_cyc\n"
		   "tracepoints: trace trace_fields [EVENT.]FIELD[/raw]\n"
		   "branches: {dso,symbol,srcline,addr}_{from,to} mispredict in_tx abort cycles"),
	OPT_STRING('F', "fields", columns.fields, "key[,key...]",
		   "the columns, or with a leading + more of them: any sort key, and\n"
		   "overhead overhead_children overhead_{sys,us,guest_sys,guest_us} sample period"),
	OPT_FLAG('n', "show-nr-samples", columns.shows_samples, "add a column of sample counts"),
	OPT_FLAG(0, "show-total-period", columns.shows_period, "add a column of summed periods"),
	OPT_FLAG(0, "show-cpu-utilization", columns.shows_cpumodes,
		 "add columns for kernel and user mode"),
	OPT_FLAG(0, "showcpuutilization", columns.shows_cpumodes, "", .hidden = true),
	OPT_FLAG(0, "hierarchy", columns.is_hierarchy,
		 "nest the rows, one level for each sort key"),
	OPT_FLAG(0, "raw-trace", columns.is_raw_trace, "show tracepoint fields as plain values"),
	OPT_CALLBACK(0, "time-quantum", profile.time_quantum, "time", parse_time_quantum,
		     "the step of the time key (default: 100ms)"),
	OPT_FLAG(0, "ns", style.shows_nanoseconds, "show the time key in nanoseconds"),
	OPT_FLAG(0, "full-source-path", profile.has_full_source_paths,
		 "show source files with their directories"),
	OPT_CHOICE(0, "short-names", short_names,
		   "collapse template and generic arguments (default in the browser)"),
	OPT_CHOICE(0, "group", profile.groups_events,
		   "show events side by side, even if not recorded as a group"),
	OPT_U32(0, "group-sort-idx", style.ranking.leading_member, "n",
		"sort by this event of a group, counting from 0"),
	OPT_FLAG(0, "no-skip-empty", style.shows_empty_events,
		 "show events that have no samples too"),
	OPT_CHOICE('b', "branch-stack", branches,
		   "count taken branches (default if they were recorded)"),

	OPT_CALLBACK('g', "call-graph", style.graph, "word[,word...]", parse_graph,
		     "how to draw call graphs; in any order:\n"
		     "shape: graph (default), fractal, flat, folded or none\n"
		     "the least percentage shown (0.5), then the most branches at a level\n"
		     "order: caller (default with --children) or callee\n"
		     "frames differ by: function (default), address or srcline\n"
		     "value: percent (default), period or count",
		     .value = VALUE_IF_PRESENT, .negate = negate_graph),
	OPT_FLAG('G', "inverted", is_inverted, "draw call graphs from the caller down"),
	OPT_CHOICE(0, "children", children,
		   "count a sample for its callers too (default with callchains)"),
	OPT_CHOICE(0, "inline", profile.inlines,
		   "show inlined functions (default: in DWARF stacks only)"),
	OPT_U32(0, "max-stack", profile.max_stack, "n",
		"use only the innermost frames of each stack"),
	OPT_STRING('p', "parent", parent_pattern, "regex",
		   "add a column for the caller that matches this"),
	OPT_FLAG('x', "exclude-other", profile.requires_parent,
		 "only samples that have such a caller"),
	OPT_STRING(0, "ignore-callees", opaque_pattern, "regex",
		   "count whatever these functions call as their own time"),

	OPT_FLAG(0, "stdio", is_stdio, "print text, as report always does"),
	OPT_CALLBACK(0, "stdio-color", colour, "always|never|auto", parse_colour,
		     "colour large percentages", .value = VALUE_IF_PRESENT),
	OPT_CALLBACK('t', "field-separator", style.separator, "text", parse_separator,
		     "put this between columns, and '.' for it in names"),
	OPT_CALLBACK('w', "column-widths", style.widths, "n[,n...]", parse_widths,
		     "fix the columns' widths; 0 leaves one free"),
	OPT_FLAG('q', "quiet", session.quiet, "no comments, and no warnings but of missing data"),
	OPT_COUNT('v', "verbose", verbosity,
		  "show full paths, and each symbol's offset and binding"),

	OPT_FLAG(0, "header", shows_header, "start with the recording's header"),
	OPT_FLAG(0, "header-only", shows_header_only, "show only the header"),
	OPT_FLAG('I', "show-info", shows_full_header,
		 "add the topology and the caches to the header"),
	OPT_FLAG(0, "stats", shows_counts, "count the records of each type instead"),
	OPT_FLAG(0, "tasks", shows_tasks, "list the threads instead"),
	OPT_FLAG(0, "mmaps", shows_mappings, "list the threads and their mappings instead"),
	OPT_FLAG('D', "dump-raw-trace", dumps_records, "dump every record instead"),

	OPT_REFUSED(0, "tui", NO_TUI),
	OPT_REFUSED(0, "gtk", NO_TUI),
	OPT_REFUSED(0, "samples", NO_TUI),
	OPT_REFUSED(0, "source", NO_ANNOTATION),
	OPT_REFUSED(0, "asm-raw", NO_ANNOTATION),
	OPT_REFUSED('M', "disassembler-style", NO_ANNOTATION),
	OPT_REFUSED(0, "objdump", NO_ANNOTATION),
	OPT_REFUSED(0, "prefix", NO_ANNOTATION),
	OPT_REFUSED(0, "prefix-strip", NO_ANNOTATION),
	OPT_REFUSED(0, "percent-type", NO_ANNOTATION),
	OPT_REFUSED(0, "total-cycles", NO_ANNOTATION),
	OPT_REFUSED('T', "threads", "report does not total per-thread counters; try --sort pid"),
	OPT_REFUSED(0, "pretty", "it formats per-thread counters, which report does not show"),
	OPT_REFUSED('m', "modules", "symbols of kernel modules are always loaded"),
	OPT_REFUSED(0, "ignore-vmlinux", "a kernel image is read only if -k names it"),
	OPT_REFUSED(0, "mem-mode", "perch has no memory-access keys"),
	OPT_REFUSED(0, "branch-history", "call graphs do not include branch history"),
	OPT_REFUSED(0, "stitch-lbr", "call graphs do not use branch stacks"),
	OPT_REFUSED(0, "show-ref-call-graph", "each event shows its own call graphs"),
	OPT_REFUSED(0, "itrace", "hardware traces are not decoded"),
	OPT_REFUSED(0, "disable-order", "use 'perch script --dump-unsorted-raw-trace'"),
	OPT_END,
};
