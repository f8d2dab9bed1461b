// SPDX-License-Identifier: GPL-2.0-or-later
// Names every distinct frame that the workers met, once, and says what each becomes in a profile.
#pragma once

#include "analysis/profile/place.h"
#include "base/container/pair_table.h"

struct named_frame {
	// NULL if it has none, or if functions are of no interest.
	const struct symbol *symbol;
	struct frame frame;
	// The place of a sample that was taken here, and of a branch from here and to here.
	u32 places[PLACE_ROLES];
	// In a stack, the frame is these sites of `site_lists`: itself, then what was inlined in
	// it.
	u32 first_site;
	u32 site_count;
};

struct frame_sites {
	VECTOR(struct named_frame) frames;
	struct u32_list site_lists;
	// For each worker, from its frame numbers to those of `frames`.
	struct u32_list *translations;
	unsigned worker_count;
};

// Adds to `places`, and to `sites`: pairs of a row's place and a call graph's label.
// The workers' frame tables are emptied.
void frame_sites_init(struct frame_sites *named, struct session *session,
		      struct place_table *places, struct pair_table *sites);
void frame_sites_deinit(struct frame_sites *named);

static inline const struct named_frame *frame_sites_get(const struct frame_sites *named,
							unsigned worker, u32 frame)
{
	return &named->frames.items[named->translations[worker].items[frame]];
}
