// SPDX-License-Identifier: GPL-2.0-or-later
// Reads the header of a recording's first file, and the attrs and features that it points to.
#pragma once

#include "perfdata/recording.h"

// Sets `data` to where the records are. For a stream, its size is meaningless.
struct error *file_header_read(struct recording *recording, struct file_section *data) MUST_CHECK;
