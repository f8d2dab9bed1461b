// SPDX-License-Identifier: GPL-2.0-or-later
// -I and --user-regs: which registers each sample is to hold.
#pragma once

#include "base/error.h"

// An option_parser whose field is a u64 mask: a list such as "ax,sp", or NULL for the general ones.
struct error *registers_parse(void *mask, const char *value) MUST_CHECK;
