// SPDX-License-Identifier: GPL-2.0-or-later
// The lines of buildid-list, buildid-cache and kallsyms.
#pragma once

#include "base/build_id.h"
#include "base/parse.h"

// "ID PATH", with the paths in one column.
void build_id_line_format(const struct build_id *id, const char *path, struct text *out);
// "ID START END PATH" for the running kernel and each of its modules.
struct error *kernel_maps_format(struct text *out) MUST_CHECK;
// Where the running kernel has each of the symbols.
struct error *kernel_symbols_format(const struct string_list *names, struct text *out) MUST_CHECK;
