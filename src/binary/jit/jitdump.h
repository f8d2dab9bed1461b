// SPDX-License-Identifier: GPL-2.0-or-later
// What a jitdump file says: which code was at which address, and from when.
//
// Each function has offsets of its own for good, as a module's symbols must. For one that is the
// first at its addresses, which is nearly every one, those are the addresses. Any other gets
// offsets that no address has, and a change says from when the addresses lead to them.
#pragma once

#include "base/container/map.h"
#include "binary/jit/jit_function.h"
#include "binary/jit/jitdump_format.h"
#include "binary/range_map.h"

struct jit_change {
	u64 time;
	u64 start;
	u64 end;
	// That of `start`.
	u64 offset;
};

// A zeroed one is empty.
struct jitdump {
	// In the host's byte order. Zero until it has been read.
	struct jitdump_header header;
	bool swap;
	u64 parsed_size;
	u64 first_record_time;
	// The first thing that was wrong with it, or NULL; and whether nothing more can be read.
	struct error *damage;
	bool is_lost;

	VECTOR(struct jit_function *) functions;
	// In order of time, by the file's own clock.
	VECTOR(struct jit_change) changes;

	// The rest is the parser's own.
	struct range_map by_offset;
	struct range_map first_placements;
	u32 placement_count;
	u64 spare_offsets_used;
	struct map by_number;
	struct map latest_by_address;
	// The records that wait for their code: an index into `line_records`, plus one.
	struct map lines_by_address;
	VECTOR(struct bytes) line_records;
	struct cursor unwinding;
	// The least distance from any function to its first line, plus one.
	u64 nearest_first_line;
	struct arena storage;
};

// Whether the last part of `path` is "jit-N.dump".
bool jitdump_is_path(const char *path);

// Takes the file's contents from `parsed_size` on, which must outlive the dump. A record that is
// incomplete is left for the next call.
void jitdump_parse(struct jitdump *dump, struct bytes contents);
// Notes as damage that the file, of `size` bytes and with no more to come, ends within a record.
void jitdump_check_end(struct jitdump *dump, u64 size);
// NULL if there is none. It has not been completed.
struct jit_function *jitdump_find(const struct jitdump *dump, u64 offset);
// For jit_function_complete().
u64 jitdump_line_shift(const struct jitdump *dump);
void jitdump_deinit(struct jitdump *dump);
