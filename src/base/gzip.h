// SPDX-License-Identifier: GPL-2.0-or-later
// The gzip format, for data that is in memory as a whole.
#pragma once

#include "base/text.h"

void text_append_gzipped(struct text *text, const void *data, size_t size);
