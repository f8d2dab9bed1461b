// SPDX-License-Identifier: GPL-2.0-or-later
// The consumer's end of a perf_event ring buffer. For one thread at a time.
#pragma once

#include <linux/perf_event.h>

#include "base/error.h"
#include "base/text.h"

struct ring {
	struct perf_event_mmap_page *control;
	const u8 *data;
	// A power of two.
	size_t size;
	// Positions count bytes since the start, and never wrap.
	u64 batch_end;
	u64 position;
	u64 released;
	// A whole copy of the record that runs over the end of `data`.
	struct text joined;
};

// `pages` is a power of two. The error's code is EPERM if that passes the locked-memory limit.
// With `is_overwritten`, the event must write backward.
struct error *ring_map(struct ring *ring, int event_fd, size_t pages, bool is_overwritten)
	MUST_CHECK;
void ring_unmap(struct ring *ring);

// Starts a batch of the records that are there now, so that a busy ring cannot hold its reader
// for ever. Returns false if there are none.
bool ring_begin_batch(struct ring *ring);
// The batch's next record, valid until the next call; NULL at its end.
const struct perf_event_header *ring_next(struct ring *ring);

// For a ring that is overwritten, in place of batches: replaces `records` with those that have come
// since the last snapshot and are still there, oldest first.
void ring_snapshot(struct ring *ring, int event_fd, struct text *records);
