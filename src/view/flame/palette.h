// SPDX-License-Identifier: GPL-2.0-or-later
// The colours of boxes, for the page and the picture alike.
#pragma once

#include "analysis/stacks/stack_measure.h"

#define PALETTE_SHADES 8

enum theme { THEME_LIGHT, THEME_DARK, THEMES };

// A ramp is a run of shades. Each enum label_kind is one too.
enum ramp {
	RAMP_BLOCKED = LABEL_KINDS,
	RAMP_MATCH,
	// These two start from the colour of no change.
	RAMP_BETTER,
	RAMP_WORSE,
	RAMPS,
};

const char *palette_ramp_name(enum ramp ramp);
// As "#rrggbb".
void palette_append_colour(enum theme theme, enum ramp ramp, unsigned shade, struct text *out);

// A function has the same shade wherever it is, and in every graph.
unsigned palette_label_shade(const struct stack_label *label);
// Zero if the change is within the noise, and the darkest for what is new or gone.
unsigned palette_change_shade(const struct node_weights *weights);
