// SPDX-License-Identifier: GPL-2.0-or-later
// Evaluates the DWARF expressions of call frame information.
#pragma once

#include "binary/cfi/frame_state.h"

// The stack starts with `*first` on it, unless that is NULL.
enum frame_outcome expression_evaluate(struct cursor code, const struct frame_state *frame,
				       const u64 *first, u64 *result);
