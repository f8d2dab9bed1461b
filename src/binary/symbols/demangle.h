// SPDX-License-Identifier: GPL-2.0-or-later
// Turns C++ and Rust linker names back into source names, without parameter lists or hashes.
#pragma once

#include "base/text.h"

// Appends the demangled name, or `name` itself if it is not mangled.
void demangle_append(struct text *out, const char *name);
