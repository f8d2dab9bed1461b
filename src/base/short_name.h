// SPDX-License-Identifier: GPL-2.0-or-later
// Function names without their template and generic arguments.
#pragma once

#include "base/text.h"

// Appends a demangled name, unescaped, with each list of arguments that is longer than "..."
// replaced by that: "std::vector<...>::push_back". Other brackets stay, as in "operator<<",
// "<T as Trait>::method" and "Object.<init>".
void text_append_short_name(struct text *text, const char *name);
