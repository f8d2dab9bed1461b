// SPDX-License-Identifier: GPL-2.0-or-later
// What --tasks and --mmaps print: every thread of a recording, as it last was.
#pragma once

#include "base/terminal/output.h"
#include "pipeline/session.h"

// Runs the session's pipeline.
struct error *task_list_show(struct session *session, bool with_mappings, struct output *output)
	MUST_CHECK;
