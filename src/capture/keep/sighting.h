// SPDX-License-Identifier: GPL-2.0-or-later
// What the threads that drain the rings pass on to the one that keeps files.
#pragma once

#include "capture/record/kernel_records.h"

enum task_sighting_kind {
	SIGHTED_BINARY,
	// One with no build id, whose path is good enough for as long as the file is unchanged.
	SIGHTED_BARE_BINARY,
	SIGHTED_GENERATED_CODE,
	SIGHTED_JITDUMP,
	// A fork of a process, or an exec.
	SIGHTED_BIRTH,
	SIGHTED_EXIT,
};

struct task_sighting {
	// The record's; 0 for what was there before the recording.
	u64 time;
	enum task_sighting_kind kind;
	// For a birth or an exit, only the pid.
	struct mmap_body mapping;
	// Owned, as is the descriptor, which is -1 unless the file happened to be open.
	char *path;
	int fd;
	// For a binary: its build id, or else its file_version_id().
	struct build_id id;
};
