// SPDX-License-Identifier: GPL-2.0-or-later
// What buildid-cache does for each file that it is given.
#pragma once

#include "base/error.h"
#include "base/text.h"

struct cache_upkeep {
	const char *root;
	// The process in whose mount namespace the files are; 0 for this one.
	u32 target_pid;
	// Receives a line for each change; NULL for none.
	struct text *log;
	// As in `struct symbol_settings`.
	const char *debuginfod;
};

// Stores a binary with its debug file, or a debug file alone. Updating replaces earlier copies.
struct error *cache_upkeep_add(const struct cache_upkeep *upkeep, const char *file) MUST_CHECK;
struct error *cache_upkeep_update(const struct cache_upkeep *upkeep, const char *file) MUST_CHECK;
// Removes the build that the file is now.
struct error *cache_upkeep_remove(const struct cache_upkeep *upkeep, const char *file) MUST_CHECK;
// Removes every build that was at the path, which need not exist any more.
struct error *cache_upkeep_purge(const struct cache_upkeep *upkeep, const char *file) MUST_CHECK;
struct error *cache_upkeep_purge_all(const struct cache_upkeep *upkeep) MUST_CHECK;
