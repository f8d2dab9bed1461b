// SPDX-License-Identifier: GPL-2.0-or-later
// The options of perch record.
#pragma once

#include "base/terminal/options.h"

// Its settings struct is a `struct recorder_settings`.
extern const struct option_spec record_options[];
// The part of them that top shares: the events, the target, the rate and the buffers.
extern const struct option_spec sampling_options[];
