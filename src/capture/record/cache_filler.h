// SPDX-License-Identifier: GPL-2.0-or-later
// Learns which binaries the samples reach, and at the end copies those into the build-id cache,
// so that the recording keeps its names when they are rebuilt. Any thread may tell it of a record.
//
// It matches addresses with mappings whatever their process or time, which needs no order among
// records. At worst that copies a binary too many.
#pragma once

#include "base/build_id.h"
#include "base/error.h"
#include "capture/record/kernel_records.h"
#include "perfdata/event.h"

// What one thread has lately told the filler, and need not again. A zeroed one is empty.
struct recent_pages {
	u64 keys[512];
};

// NULL if there is no cache, or the config's record.build-id says not to fill it.
struct cache_filler *cache_filler_create(void);
// Takes NULL too.
void cache_filler_destroy(struct cache_filler *filler);

void cache_filler_note_mapping(struct cache_filler *filler, const struct raw_mmap2 *mapping,
			       const struct build_id *id);
void cache_filler_note_sample(struct cache_filler *filler, struct recent_pages *recent,
			      const struct recorded_event *event,
			      const struct perf_event_header *record);

// Once there are no more records. Stores all that it can, and gives the first failure.
struct error *cache_filler_store(struct cache_filler *filler) MUST_CHECK;
