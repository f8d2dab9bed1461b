// SPDX-License-Identifier: GPL-2.0-or-later
// How code is to be annotated, and how that is to look, as text or on a screen.
#pragma once

#include "analysis/annotate/annotation.h"

enum cost_unit { COST_PERCENT, COST_PERIOD, COST_SAMPLES, COST_UNITS };

// The instructions that have their offset beside them.
enum offset_level { OFFSETS_OF_TARGETS = 1, OFFSETS_OF_CALLS_TOO, OFFSETS_OF_ALL };

struct annotate_style {
	struct percent_type percent_type;
	enum cost_unit unit;
	bool hides_source;
	bool shows_bytes;
	bool has_full_paths;
	bool has_short_names;

	// The rest are not for --stdio.
	enum offset_level offset_level;
	// Operands as objdump has them, and each instruction's address.
	bool is_verbatim;
	bool shows_addresses;
	bool hides_line_numbers;
	bool hides_arrows;
	bool counts_jumps;
};

struct annotate_options {
	struct annotation_settings settings;
	struct annotate_style style;
};
