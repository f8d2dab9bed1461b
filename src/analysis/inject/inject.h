// SPDX-License-Identifier: GPL-2.0-or-later
// Copies a recording to a finished file or a pipe, changing it on the way as asked.
#pragma once

#include "analysis/inject/id_table.h"

struct inject_settings {
	// As destination_open() takes it.
	const char *output;
	enum id_scope id_scope;
	struct known_build_ids known_ids;
	bool merges_sched_stat;
	bool converts_callchains;
	bool writes_jitted_files;
	// Says which build ids were added.
	bool verbose;
};

// Runs the session's pipeline. A file takes its name only once it is complete.
struct error *inject_run(struct session *session, const struct inject_settings *settings)
	MUST_CHECK;
