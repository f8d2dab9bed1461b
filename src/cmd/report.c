// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/command.h"
#include "cmd/report_options.h"
#include "view/dump.h"
#include "view/header.h"
#include "view/health.h"
#include "view/record_counts.h"
#include "view/task_list.h"

struct report {
	struct report_options options;
	struct session *session;
};

static struct error *check_options(struct report_options *options, const struct arguments *operands)
{
	if (operands->count > 1)
		return error_create("unexpected argument '%s'", operands->words[1]);
	if (operands->count)
		options->request.profile.function_filter = operands->words[0];
	return profile_request_check(&options->request);
}

static struct error *show_profile(struct report *report, struct output *output)
{
	struct profile_request *request = &report->options.request;
	struct profile profile;

	request->style.time_ranges = report->options.session.filter.time;
	TRY(profile_request_settle(request, report->session, output));
	struct error *error = profile_init(&profile, report->session, &request->profile);

	if (!error && !report->session->sample_count) {
		warning_report("%s has no samples.", recording_name(report->session->recording));
	} else if (!error) {
		if (!report->options.shows_header && !request->style.is_quiet)
			text_append_string(
				&output->text,
				"# --header and --header-only show how and where this was recorded.\n#\n");
		error = report_show(&profile, &request->columns, &request->style, output);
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
	if (options->shows_health)
		return health_show(session, output);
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
	struct report report = { .options.request = PROFILE_REQUEST_DEFAULT };
	struct error *error = invocation_parse(invocation, &report.options) ?
				      open_and_show(&report, invocation) :
				      NULL;

	profile_request_deinit(&report.options.request);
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
