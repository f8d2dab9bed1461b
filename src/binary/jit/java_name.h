// SPDX-License-Identifier: GPL-2.0-or-later
// The names that JVMTI agents give to methods: a class's signature, a name and a descriptor.
#pragma once

#include "base/text.h"

// For "Lp/Q;f([IJ)V" appends "void p.Q.f(int[], long)". For a name of any other form it appends
// nothing, and returns false.
bool java_name_append(struct text *out, const char *name);
