// SPDX-License-Identifier: GPL-2.0-or-later
// What -D prints: every record in time order, as bytes and decoded.
#pragma once

#include "base/output.h"
#include "pipeline/session.h"

// Runs the session's pipeline. `with_counts` ends the dump with what --stats prints.
struct error *dump_show(struct session *session, bool with_counts, struct output *output)
	MUST_CHECK;
