// SPDX-License-Identifier: GPL-2.0-or-later
// The lines of a recording's header that come from its features.
#pragma once

#include "perfdata/features.h"

// Without `is_full`, the long features are only mentioned.
void header_format_features(const struct recording_info *info, const struct event_table *events,
			    bool is_full, struct text *out);
void header_format_bpf_programs(const struct recording_info *info, struct text *out);
