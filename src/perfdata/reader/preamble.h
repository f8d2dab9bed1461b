// SPDX-License-Identifier: GPL-2.0-or-later
// The records before the first sample that describe a recording: all that a pipe or an
// unfinished file has in place of a header.
#pragma once

#include "perfdata/recording.h"

// Reads and applies them, keeping each for recording_next(), then names every event.
struct error *preamble_read(struct recording *recording) MUST_CHECK;
