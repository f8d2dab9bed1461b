// SPDX-License-Identifier: GPL-2.0-or-later
// Frees the modules that nothing refers to any more, for a machine that lives indefinitely.
#pragma once

#include "model/frame.h"
#include "model/machine.h"

// Keeps the modules that are mapped, and those of the frames in `tables`. It does nothing unless
// module_set_needs_sweep() says so. Resolvers must forget what they knew before they are next used.
void machine_sweep_modules(struct machine *machine, const struct frame_table *const *tables,
			   size_t table_count);
