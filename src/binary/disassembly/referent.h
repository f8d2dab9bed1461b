// SPDX-License-Identifier: GPL-2.0-or-later
// Names what an instruction refers to: a function, a variable, or a slot of the global offset
// table.
#pragma once

#include "base/container/interner.h"
#include "base/container/map.h"
#include "binary/disassembly/code.h"
#include "binary/disassembly/instruction.h"

struct referent {
	// NULL if it has none.
	const char *name;
	// From the start of what has the name.
	u64 distance;
	// Where it is. No module if that is unknown.
	struct module *module;
	u64 offset;
	// The instruction holds a placeholder that the loader fills in, so its own target is wrong.
	bool is_relocated;
};

// A zeroed one is ready.
struct referent_namer {
	// From a file to a map from its relocated addresses to the names of their symbols.
	struct map relocations;
	struct interner names;
};

// The name lives as long as the namer and the module.
struct referent referent_find(struct referent_namer *namer, const struct code *code,
			      const struct instruction *instruction);
void referent_namer_deinit(struct referent_namer *namer);
