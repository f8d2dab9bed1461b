// SPDX-License-Identifier: GPL-2.0-or-later
// Gathers what a recording says about the machine that made it.
#pragma once

#include <time.h>

#include "base/terminal/options.h"
#include "perfdata/features.h"

// Fills in the host's features: its names, CPUs, caches, memory and PMUs, and the command line.
void host_info_gather(struct recording_info *info, const struct arguments *command_line);
// Notes how a clock that was chosen for the samples relates to the wall clock.
void host_info_note_clock(struct recording_info *info, clockid_t clock);
