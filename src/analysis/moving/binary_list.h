// SPDX-License-Identifier: GPL-2.0-or-later
// The binaries that a recording identifies, in its header or among its records.
#pragma once

#include "pipeline/session.h"

struct listed_binary {
	// Of size zero if the recording gives none.
	struct build_id id;
	// Lives as long as the session.
	const char *path;
};

struct binary_list {
	VECTOR_OF(struct listed_binary);
};

// May run the session's pipeline. With `only_used`, lists instead the binaries that samples reach,
// whether or not they have an id; that is also the answer for a recording that identifies none.
struct error *binary_list_read(struct session *session, bool only_used, struct binary_list *list)
	MUST_CHECK;
