// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the build id of each binary as it is mapped, which is when the file is surest to be there,
// so that readers can refuse one that has changed since.
#pragma once

#include "base/interner.h"
#include "base/parse.h"
#include "capture/record/kernel_records.h"
#include "perfdata/features.h"

// Set `info`, and zero the rest.
struct binary_catalog {
	// Receives a build id for each path.
	struct recording_info *info;
	// Numbered as info->build_ids.
	struct interner paths;
	// The versions of files that have been read, and their ids.
	struct interner files;
	VECTOR(struct build_id) file_ids;
	struct build_id vdso_id;
	// The paths that held another file by the time that they were read.
	struct string_list replaced;
};

// The build id of the mapped file; empty if it has none, or is gone. Needs no `info`.
struct build_id binary_catalog_identify(struct binary_catalog *catalog,
					const struct raw_mmap2 *mapping);

// Each of these appends a RECORD_BUILD_ID to `out` for a path that is new.

// Returns the mapped file's id if the mapping's own record has to carry it, because the path was
// first seen with another or is the vDSO; otherwise an empty id.
struct build_id binary_catalog_add_mapping(struct binary_catalog *catalog,
					   const struct raw_mmap2 *mapping, struct text *out);
// `module` is NULL for the kernel itself.
void binary_catalog_add_kernel(struct binary_catalog *catalog, const char *path, const char *module,
			       struct text *out);

void binary_catalog_deinit(struct binary_catalog *catalog);
