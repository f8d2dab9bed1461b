// SPDX-License-Identifier: GPL-2.0-or-later
// Downloads files by build id, through libdebuginfod and into its cache. Any thread may ask.
#pragma once

#include "base/build_id.h"
#include "base/error.h"

// What perf calls the servers in $DEBUGINFOD_URLS.
#define DEBUGINFOD_SYSTEM "system"

enum debuginfod_part { DEBUGINFOD_EXECUTABLE, DEBUGINFOD_DEBUG_FILE };

// `urls` are separated by spaces. Fails if they name no server, or the library is missing.
struct error *debuginfod_check(const char *urls) MUST_CHECK;
// NULL if `urls` is NULL or empty, or, with a warning, if that check fails. Changes the
// environment, so it must come before any other thread starts.
struct debuginfod *debuginfod_create(const char *urls);
void debuginfod_destroy(struct debuginfod *debuginfod);
// The file's path, for the caller to free, or NULL. Warns of the first failure other than a file
// that no server has, and then asks no more. `debuginfod` may be NULL.
char *debuginfod_fetch(struct debuginfod *debuginfod, const struct build_id *id,
		       enum debuginfod_part part);
