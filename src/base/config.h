// SPDX-License-Identifier: GPL-2.0-or-later
// Reads perf's configuration files: "[section]" lines, each followed by "name = value" lines.
#pragma once

#include "base/container/vector.h"
#include "base/error.h"

struct config_entry {
	// "section.name", in lower case.
	char *key;
	// "true" for a name that stands alone.
	char *value;
	// "FILE:LINE", for messages.
	char *origin;
};

// In the order read. A zeroed one is empty.
struct config {
	VECTOR_OF(struct config_entry);
};

// Reads $PERF_CONFIG if that is set, and otherwise /etc/perfconfig and then ~/.perfconfig, unless
// $PERF_CONFIG_NOSYSTEM or $PERF_CONFIG_NOGLOBAL says not to. A file that is missing is empty.
struct error *config_load(struct config *config) MUST_CHECK;
// Adds the entries of one file's text.
struct error *config_parse(struct config *config, const char *text, const char *file_name)
	MUST_CHECK;
void config_deinit(struct config *config);

// The last entry for a key, or NULL.
const struct config_entry *config_find(const struct config *config, const char *key);
// Takes true, yes, on or 1, and their opposites, in any letter case.
bool config_parse_flag(const char *value, bool *flag);
// For a setting that can be done without: its value, for the caller to free, or NULL. A file is
// read as far as it is well formed.
char *config_read_value(const char *key);
// Whether such a setting is given as "off", "false", "no" or "0".
bool config_is_switched_off(const char *key);
