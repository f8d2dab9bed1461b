// SPDX-License-Identifier: GPL-2.0-or-later
// report --health: what was lost, unnamed or cut short, in all and by binary.
#pragma once

#include "base/terminal/output.h"
#include "pipeline/session.h"

// Runs the session's pipeline.
struct error *health_show(struct session *session, struct output *output) MUST_CHECK;
