// SPDX-License-Identifier: GPL-2.0-or-later
// The options that say how code is annotated, for annotate and for the browser.
#pragma once

#include "base/config.h"
#include "view/annotate/options.h"

// A zeroed one has the defaults.
struct annotation_request {
	struct annotate_options options;
	enum choice source;
	// It holds some of the options' strings.
	struct config config;
};

// Fills a struct annotation_request.
extern const struct option_spec annotation_options[];

// Takes what the command line left open from the config's annotate section, and checks it all.
struct error *annotation_request_settle(struct annotation_request *request) MUST_CHECK;
void annotation_request_deinit(struct annotation_request *request);
