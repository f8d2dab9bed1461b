// SPDX-License-Identifier: GPL-2.0-or-later
// Says what is wrong with a profile, if that matters, and how to put it right.
#pragma once

#include "pipeline/session.h"

// A fault in no more samples than either of these does not matter. A few stacks are always cut,
// such as those of a task that is halfway through exec or exit.
#define TOLERATED_PERCENT 5
#define TOLERATED_SAMPLES 10

// Gives at most one warning for each kind of fault, however many binaries have it.
void health_advise(const struct session *session);
// A few words on what is wrong with a binary's names or lines; NULL if nothing is.
const char *binary_health_fault(const struct binary_health *binary);
