// SPDX-License-Identifier: GPL-2.0-or-later
// top in the terminal browser: feeds it profiles, and gives it top's own keys and status.
#pragma once

#include "view/browser/live.h"
#include "view/top/page.h"

struct top_screen {
	struct top_view *view;
	struct browser_settings settings;
	struct live_browser *browser;
	// A key has asked for this refresh, and there is nothing new to show yet.
	bool is_premature;
	bool has_ended;
};

// `settings` has all but the source.
struct error *top_screen_start(struct top_screen *top, struct top_view *view, struct screen *screen,
			       const struct browser_settings *settings) MUST_CHECK;
// Call on each tick. Returns false once the user has quit.
bool top_screen_step(struct top_screen *top);
// After the run. If it `lingers`, the last profile stays until the user quits.
void top_screen_finish(struct top_screen *top, bool lingers);
