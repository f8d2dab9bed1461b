// SPDX-License-Identifier: GPL-2.0-or-later
// Makes the archive that lets a recording be read on another machine.
#pragma once

#include "pipeline/session.h"

// Runs the session's pipeline, and archives what its samples need under the name `output`, as
// destination_open() takes it. Warns of each binary that cannot be found.
struct error *pack_recording(struct session *session, const char *output, u64 *file_count)
	MUST_CHECK;
