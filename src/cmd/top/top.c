// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "base/parallel.h"
#include "cmd/command.h"
#include "cmd/top/options.h"
#include "pipeline/live.h"
#include "view/top/console.h"

#define DEFAULT_KEYS "dso,symbol"
#define DEFAULT_DELAY_NS (2 * NSEC_PER_SEC)
// Each has tables of its own, and these few keep up with hundreds of CPUs.
#define MOST_DEFAULT_JOBS 4U

struct top {
	struct top_options options;
	struct session *session;
	struct live_profile live;
	struct console console;
};

static struct error *step_console(void *context)
{
	struct top *top = context;

	TRY(console_step(&top->console));
	if (top->console.has_quit)
		live_stop(top->session->live);
	return NULL;
}

static struct error *run_console(struct top *top, struct output *output)
{
	top->live.tick = step_console;
	console_init(&top->console, &top->options.view, output);
	struct error *error = live_profile_run(&top->live);

	// The target has ended or a signal has come, perhaps before the first page was due.
	if (!error && !top->console.has_quit)
		error = console_show_page(&top->console);
	console_deinit(&top->console);
	if (!error || error->code != EPIPE)
		return error;
	// As in 'perch top | head': the reader has seen enough.
	error_destroy(error);
	return NULL;
}

static struct error *open_session(struct top *top, struct invocation *invocation)
{
	struct top_options *options = &top->options;

	options->capture.command_line = invocation->command_line;
	// For the cpu and socket keys.
	options->capture.switches.cpu = true;
	options->session.jobs =
		options->session.jobs ?: MIN(parallel_usable_cpus(), MOST_DEFAULT_JOBS);
	TRY(recorder_settings_complete(&options->capture));
	TRY(session_open_live(&options->session, &options->capture, &top->session));
	return profile_request_settle(&options->request, top->session, &invocation->output);
}

static struct error *watch(struct top *top, struct invocation *invocation)
{
	struct top_options *options = &top->options;
	struct profile_request *request = &options->request;
	struct error *error = profile_request_check(request);

	if (error)
		return invocation_usage_error(invocation, error);
	TRY(open_session(top, invocation));
	top->live = (struct live_profile){ top->session, &request->profile, options->choices,
					   .context = top };
	options->view.live = &top->live;
	options->view.target = &options->capture.target;
	options->view.columns = &request->columns;
	options->view.style = &request->style;
	TRY(run_console(top, &invocation->output));
	session_warn(top->session);
	return NULL;
}

static struct error *run_top(struct invocation *invocation)
{
	struct top top = { .options = { .request = PROFILE_REQUEST_DEFAULT,
					.view.delay_ns = DEFAULT_DELAY_NS } };

	top.options.request.column_request.default_keys = DEFAULT_KEYS;
	struct error *error =
		invocation_parse(invocation, &top.options) ? watch(&top, invocation) : NULL;

	live_profile_deinit(&top.live);
	profile_request_deinit(&top.options.request);
	session_close(top.session);
	recorder_settings_deinit(&top.options.capture);
	return error;
}

const struct command top_command = {
	.name = "top",
	.summary = "Show where the time is going, as it goes",
	.usage = "[<options>] [-a | -C <cpus> | -p <pids> | -t <tids> | -u <user>]",
	.options = top_option_table,
	.run = run_top,
};
