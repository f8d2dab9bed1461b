// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the common file into which dwz has moved the entries and strings that debug files share.
#pragma once

#include "binary/search/search.h"

// `*common` is NULL if `debug` needs none. `binary` is the recorded path of the binary.
struct error *common_file_open(const struct search_context *context, const char *binary,
			       const struct elf_file *debug, struct elf_file **common) MUST_CHECK;
