// SPDX-License-Identifier: GPL-2.0-or-later
// The entry of the build-id cache that keeps one process's JIT files for one recording. Beside the
// map and the jitdump file it has notes of what only the recorder could know:
//
//	started WALL_TIME
//	clock MONOTONIC COUNTER SAMPLE_TIME
#pragma once

#include "binary/jit/jit_clock.h"

// For the entry of the first process to have its pid, which needs no date.
#define JIT_FIRST_PROCESS UINT64_MAX

// Zeroed ones are empty.
struct jit_notes {
	// A map that was last written before this is some earlier process's.
	s64 started_at;
	struct jit_clock clock;
};

// Where a runtime whose own idea of its pid is `pid` writes its map; for the caller to free.
char *jit_map_path(s32 pid);
// `born_at` tells apart the processes that had one pid: the time of the latest fork or exec record
// for it, or 0 if there was none.
struct build_id jit_entry_id(u64 recording_fingerprint, s32 pid, u64 born_at);

void jit_notes_format(const struct jit_notes *notes, struct text *out);
// Ignores lines of any other form.
void jit_notes_parse(struct jit_notes *notes, const char *text);
