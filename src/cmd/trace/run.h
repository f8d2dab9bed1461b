// SPDX-License-Identifier: GPL-2.0-or-later
// One trace from start to end: wires its source, live or recorded, to the tracer, the printer and
// the output.
#pragma once

#include "cmd/trace/options.h"

// The options must be settled. `*status` becomes that of the workload.
struct error *trace_run(struct trace_options *options, int *status) MUST_CHECK;
