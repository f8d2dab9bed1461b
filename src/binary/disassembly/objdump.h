// SPDX-License-Identifier: GPL-2.0-or-later
// Has GNU or LLVM objdump disassemble a function, and reads what it prints.
#pragma once

#include "binary/disassembly/disassembly.h"

// As disassembly_read(), for code that is in a file.
struct error *objdump_read(struct disassembly *disassembly, const struct code *code,
			   const struct address_ranges *wanted,
			   const struct disassembly_settings *settings) MUST_CHECK;
