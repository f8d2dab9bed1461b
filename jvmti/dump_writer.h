// SPDX-License-Identifier: GPL-2.0-or-later
// Writes this process's jit-PID.dump. Any thread may add to it. Like the rest of the agent, it
// runs inside someone else's program, and so never exits: it stops writing instead.
#pragma once

#include <pthread.h>

#include "base/types.h"

struct dump_writer {
	pthread_mutex_t lock;
	// -1 once a write has failed.
	int fd;
	u64 load_count;
};

// Holds from its address to the next one's.
struct code_line {
	const void *address;
	u32 number;
	const char *file;
};

struct code {
	const char *name;
	const void *start;
	size_t size;
	const struct code_line *lines;
	size_t line_count;
};

// Says why on standard error if it fails.
bool dump_writer_init(struct dump_writer *writer, const char *directory);
void dump_writer_add(struct dump_writer *writer, const struct code *code);
