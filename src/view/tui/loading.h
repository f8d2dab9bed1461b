// SPDX-License-Identifier: GPL-2.0-or-later
// Does slow work on a thread of its own, while the screen shows how far it has got.
#pragma once

#include "pipeline/session.h"
#include "view/tui/screen.h"

struct loading {
	// What is being done, such as "Disassembling".
	const char *label;
	// If the work runs this session's pipeline, a bar follows it. May be NULL.
	const struct session *session;
	struct error *(*work)(void *context);
	void *context;
};

// Returns what the work does. 'q' ends the program at once, with the terminal given back, since
// work that waits for a disk or a server cannot be asked to stop.
struct error *loading_run(struct screen *screen, const struct loading *loading) MUST_CHECK;
