// SPDX-License-Identifier: GPL-2.0-or-later
// The names in a build-id cache, which are perf's. Each binary has an entry and a link to it:
//
//	usr/bin/ls/15dfff32.../elf
//	.build-id/15/dfff32... -> ../../usr/bin/ls/15dfff32...
//
// An archive holds the same names. Every function that returns a string allocates it.
#pragma once

#include "base/build_id.h"
#include "base/error.h"

#define CACHE_ROOT_VARIABLE "PERF_BUILDID_DIR"
#define CACHE_LINK_DIRECTORY ".build-id"
#define CACHE_KERNEL_ORIGIN "[kernel.kallsyms]"

// The files that an entry may hold.
enum cache_part {
	CACHE_ELF,
	CACHE_VDSO,
	CACHE_KALLSYMS,
	CACHE_DEBUG,
	CACHE_JIT_MAP,
	CACHE_JITDUMP,
	CACHE_JIT_NOTES,
	CACHE_PART_COUNT,
};

struct cache_item {
	struct build_id id;
	// Where the binary was: "/usr/bin/ls", "[vdso]". It may be any string.
	const char *origin;
	enum cache_part part;
};

// $PERF_BUILDID_DIR, the config's buildid.dir, or ~/.debug. NULL if there is none, or it is
// /dev/null, which is how perf's users turn the cache off.
char *cache_default_root(void);
// The same, for a command that is of no use without a cache.
struct error *cache_require_root(char **root) MUST_CHECK;

const char *cache_part_name(enum cache_part part);
bool cache_part_parse(const char *name, enum cache_part *part);
static inline bool cache_part_is_elf(enum cache_part part)
{
	return part == CACHE_ELF || part == CACHE_VDSO || part == CACHE_DEBUG;
}

// These three are relative to the root, and never lead out of it.
char *cache_origin_name(const char *origin);
char *cache_entry_name(const struct build_id *id, const char *origin);
char *cache_link_name(const struct build_id *id);
char *cache_link_target(const char *entry_name);
// Where a reader finds a part, by way of the link.
char *cache_part_path(const char *root, const struct build_id *id, enum cache_part part);

// What has no build id is filed under one that holds for a single recording.
struct build_id cache_stand_in_id(u64 recording_fingerprint, const char *origin);
bool cache_is_stand_in_id(const struct build_id *id);
