// SPDX-License-Identifier: GPL-2.0-or-later
// The layout of jit-PID.dump, in which a runtime logs the code that it makes: a header, then
// records. All numbers are in the writer's byte order. The writer maps the file as code, so that
// its path appears in the recording.
#pragma once

#include "base/types.h"

#define JITDUMP_MAGIC 0x4a695444
#define JITDUMP_VERSION 1
// In the header's flags: times are the processor's own counter, not CLOCK_MONOTONIC.
#define JITDUMP_USES_COUNTER BIT(0)

struct jitdump_header {
	u32 magic;
	u32 version;
	u32 size;
	u32 elf_machine;
	u32 padding;
	u32 pid;
	u64 time;
	u64 flags;
};

// Lines and unwind rules come before the load of the code that they describe.
enum { JITDUMP_LOAD, JITDUMP_MOVE, JITDUMP_LINES, JITDUMP_CLOSE, JITDUMP_UNWINDING };

struct jitdump_prefix {
	u32 type;
	// Of the whole record.
	u32 size;
	u64 time;
};

// The name and its NUL follow, and then the code.
struct jitdump_load {
	u32 pid;
	u32 tid;
	u64 virtual_address;
	u64 address;
	u64 size;
	// Different for each load.
	u64 number;
};

// That many entries follow.
struct jitdump_lines {
	u64 address;
	u64 count;
};

// Holds from its address to the next entry's. The file's name and its NUL follow.
struct jitdump_line {
	u64 address;
	u32 line;
	u32 discriminator;
};

// In place of a file's name: the same as in the entry before.
#define JITDUMP_SAME_FILE "\xff"
