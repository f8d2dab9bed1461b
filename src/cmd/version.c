// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/command.h"

static const struct option_spec version_options[] = {
	OPT_REFUSED(0, "build-options", "perch has no optional libraries to list"),
	OPT_END,
};

static struct error *run_version(struct invocation *invocation)
{
	if (invocation_parse(invocation, NULL))
		text_append_string(&invocation->output.text, "perch version " PERCH_VERSION "\n");
	return NULL;
}

const struct command version_command = {
	.name = "version",
	.summary = "Show which version of perch this is",
	.usage = "[<options>]",
	.options = version_options,
	.run = run_version,
};
