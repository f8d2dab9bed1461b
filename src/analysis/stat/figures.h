// SPDX-License-Identifier: GPL-2.0-or-later
// The figures after "#": rates, and ratios of one event to another.
#pragma once

#include "analysis/stat/table.h"

// Gives each counted row the figures that the other rows of its place make possible.
void figures_derive(struct stat_table *table);
