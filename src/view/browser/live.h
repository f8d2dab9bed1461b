// SPDX-License-Identifier: GPL-2.0-or-later
// The browser beside a pipeline that keeps running. It has a thread of its own, so that its
// screens and dialogs can wait for keys, but it runs only within a step, while the caller waits.
// So the source's functions, and all that the browser reads, need no locks.
#pragma once

#include "view/browser/browser.h"

struct live_browser;

// The screen must be open, and it and the settings must outlive the browser.
struct error *live_browser_start(struct screen *screen, const struct browser_settings *settings,
				 struct live_browser **live) MUST_CHECK;
// Call this many times a second. It returns once the browser has nothing to do but wait: false if
// the user has quit.
bool live_browser_step(struct live_browser *live);
// Ends the browser: at once, or if it `lingers`, when the user quits. NULL is ignored.
void live_browser_finish(struct live_browser *live, bool lingers);
