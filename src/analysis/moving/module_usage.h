// SPDX-License-Identifier: GPL-2.0-or-later
// Which modules a recording's samples reach: by their address, their stack or their branches.
#pragma once

#include "pipeline/pipeline.h"

// A consumer's work function. It needs no context, and leaves its findings in the resolvers.
struct error *module_usage_note(void *context, struct worker *worker, struct batch *batch)
	MUST_CHECK;
// Once the pipeline has run: a flag for each module, by index, for the caller to free.
bool *module_usage_collect(const struct session *session);
// Does both, for a command that wants nothing else from the recording.
struct error *module_usage_find(struct session *session, bool **is_used) MUST_CHECK;
