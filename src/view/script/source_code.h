// SPDX-License-Identifier: GPL-2.0-or-later
// The srccode field: a sample's line of source code, unless its thread was last seen there too.
#pragma once

#include "base/container/map.h"
#include "binary/source_files.h"
#include "model/frame.h"

// For one thread at a time. Zeroed, it is empty.
struct source_code {
	struct source_files files;
	// From a tid to the line that was last printed for it.
	struct map last_lines;
};

void source_code_format(struct source_code *code, s32 tid, const struct frame *frame,
			struct text *out);
void source_code_deinit(struct source_code *code);
