// SPDX-License-Identifier: GPL-2.0-or-later
// Where in an annotated function the samples are, hottest first.
#pragma once

#include "analysis/annotate/annotation.h"

struct hot_spot {
	// Its hottest instruction.
	const struct annotated_line *line;
	// One for each event of the table.
	struct weight *weights;
	// As annotation_heat().
	double heat;
};

// A zeroed one is empty.
struct hot_spots {
	VECTOR_OF(struct hot_spot);
	struct arena sums;
};

// Each replaces what `spots` held.
void hot_spots_by_instruction(struct hot_spots *spots, const struct annotation *annotation,
			      struct percent_type type);
void hot_spots_by_source_line(struct hot_spots *spots, const struct annotation *annotation,
			      struct percent_type type);
void hot_spots_deinit(struct hot_spots *spots);
