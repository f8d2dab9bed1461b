// SPDX-License-Identifier: GPL-2.0-or-later
// `trace record`, which is `record` with the events that `trace -i` replays.
#pragma once

#include "cmd/command.h"

// `before` is the options that came before the word "record", and the invocation's arguments are
// those after it.
struct error *trace_record(struct invocation *invocation, struct arguments before) MUST_CHECK;
