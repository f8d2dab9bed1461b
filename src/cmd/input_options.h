// SPDX-License-Identifier: GPL-2.0-or-later
// The options that commands which read recordings have in common. Each table fills a
// struct session_settings: OPT_INCLUDE(session, input_options).
#pragma once

#include "base/terminal/options.h"
#include "pipeline/session.h"

// -i and -f.
extern const struct option_spec input_options[];
// --jobs, and where symbols come from.
extern const struct option_spec analysis_options[];
// All the filters but --dsos, whose letter differs between commands.
extern const struct option_spec filter_options[];
// The part of those that has no letters for a command to disagree on.
extern const struct option_spec switch_options[];
