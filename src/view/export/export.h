// SPDX-License-Identifier: GPL-2.0-or-later
// Writes a recording in the formats of other tools. Each function runs the session's pipeline.
#pragma once

#include "base/staged_file.h"
#include "pipeline/session.h"

struct export
{
	struct session *session;
	// As the user gave it.
	const char *path;
	// Open for a format that is one file.
	struct staged_file file;
	enum choice inlines;
	// CTF only.
	bool has_all_records;
	bool uses_wall_clock;

	// What has been written.
	u64 sample_count;
	u64 other_count;
};

struct error *export_ctf(struct export *export) MUST_CHECK;
struct error *export_firefox(struct export *export) MUST_CHECK;
struct error *export_json(struct export *export) MUST_CHECK;
struct error *export_sqlite(struct export *export) MUST_CHECK;
