// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

// Space goes back to the kernel in this many steps a lap: often enough to make room during a long
// batch, seldom enough not to fight over the control page's cache line.
#define RELEASES_PER_LAP 16

struct error *ring_map(struct ring *ring, int event_fd, size_t pages, bool is_overwritten)
{
	size_t page_size = getpagesize();
	// Mapped writable, the ring is never overwritten before it has been read.
	u8 *start = mmap(NULL, (pages + 1) * page_size,
			 PROT_READ | (is_overwritten ? 0 : PROT_WRITE), MAP_SHARED, event_fd, 0);

	if (start == MAP_FAILED)
		return error_from_errno(errno, "cannot map a buffer of %zu KiB",
					pages * page_size / 1024);
	*ring = (struct ring){
		.control = (struct perf_event_mmap_page *)start,
		.data = start + page_size,
		.size = pages * page_size,
	};
	return NULL;
}

void ring_unmap(struct ring *ring)
{
	munmap(ring->control, ring->size + getpagesize());
	text_deinit(&ring->joined);
	*ring = (struct ring){ 0 };
}

bool ring_begin_batch(struct ring *ring)
{
	ring->batch_end = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	return ring->position != ring->batch_end;
}

const struct perf_event_header *ring_next(struct ring *ring)
{
	bool at_end = ring->position == ring->batch_end;

	if (at_end || ring->position - ring->released >= ring->size / RELEASES_PER_LAP) {
		ring->released = ring->position;
		__atomic_store_n(&ring->control->data_tail, ring->released, __ATOMIC_RELEASE);
	}
	if (at_end)
		return NULL;

	// Records are whole words, so a header is never split.
	size_t offset = ring->position & (ring->size - 1);
	size_t room = ring->size - offset;
	const struct perf_event_header *record = (const void *)(ring->data + offset);

	ring->position += record->size;
	if (likely(record->size <= room))
		return record;
	ring->joined.size = 0;
	text_append(&ring->joined, record, room);
	text_append(&ring->joined, ring->data, record->size - room);
	return (const void *)ring->joined.data;
}

static void copy_out(const struct ring *ring, u64 position, size_t size, struct text *out)
{
	size_t offset = position & (ring->size - 1);
	size_t before_end = MIN(size, ring->size - offset);

	text_append(out, ring->data + offset, before_end);
	text_append(out, ring->data, size - before_end);
}

// The head counts down, and the newest record starts at it.
static void copy_newest_first(struct ring *ring, int event_fd, struct text *out)
{
	ioctl(event_fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
	u64 head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);

	copy_out(ring, head, MIN(ring->position - head, ring->size), out);
	// Pausing does not stop a record that is already being written over the oldest ones.
	u64 late = head - __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);

	out->size = MIN(out->size, ring->size - MIN(late, ring->size));
	ring->position = head;
	ioctl(event_fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
}

void ring_snapshot(struct ring *ring, int event_fd, struct text *records)
{
	AUTO_TEXT copy = { 0 };
	size_t whole = 0;

	copy_newest_first(ring, event_fd, &copy);
	records->size = 0;
	char *end = text_reserve(records, copy.size) + copy.size;

	// The oldest record has usually lost its end to the newest.
	while (whole < copy.size) {
		const struct perf_event_header *record = (const void *)(copy.data + whole);

		if (!record->size || record->size > copy.size - whole)
			break;
		whole += record->size;
		memcpy(end - whole, record, record->size);
	}
	memmove(records->data, end - whole, whole);
	records->size = whole;
}
