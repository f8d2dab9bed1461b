// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/trace/record.h"

#include "capture/trace/sources.h"
#include "cmd/trace/options.h"

static void add_events(struct string_list *words, const struct traced_kinds *kinds)
{
	const struct {
		bool applies;
		char *word;
	} options[] = {
		{ true, "--raw-samples" },
		{ true, "--count=1" },
		{ kinds->calls != CHOICE_NO,
		  "--event=" CALL_ENTRIES_TRACEPOINT "," CALL_EXITS_TRACEPOINT },
		{ kinds->calls != CHOICE_NO, "--exclude-perf" },
		{ kinds->faults, "--data" },
		{ kinds->faults & FAULT_MAJOR, "--event=major-faults" },
		{ kinds->faults & FAULT_MINOR, "--event=minor-faults" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (options[i].applies)
			vector_push(words, options[i].word);
	}
}

struct error *trace_record(struct invocation *invocation, struct arguments before)
{
	AUTO_VECTOR struct string_list words = { 0 };
	struct traced_kinds kinds = { 0 };
	enum options_request request;
	struct error *error = options_parse(traced_kind_specs, &kinds, true, &before, &request);

	if (error) {
		error_destroy(error);
		return invocation_usage_error(
			invocation,
			error_create(
				"only -F and --no-syscalls can come before 'record'; record's own options follow it"));
	}
	add_events(&words, &kinds);
	return invocation_delegate(invocation, &record_command, &words);
}
