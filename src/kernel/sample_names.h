// SPDX-License-Identifier: GPL-2.0-or-later
// The names of the numbers in a sample.
#pragma once

#include <linux/perf_event.h>

#include "base/types.h"

// `arch` is as uname gives it, or NULL for the host's; `number` is a bit of an attr's register
// mask. "unknown" if it has no name.
const char *register_name(const char *arch, unsigned number);
// "" if the branch has no type.
const char *branch_type_name(const struct perf_branch_entry *branch);
