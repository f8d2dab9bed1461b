// SPDX-License-Identifier: GPL-2.0-or-later
// The rings that a list of open events writes to: one for each CPU, shared by all its events.
#pragma once

#include "kernel/event/event.h"
#include "kernel/ring.h"

struct shared_ring {
	struct ring ring;
	// Any one of these wakes when the ring is half full, until its task exits.
	VECTOR(int) live_fds;
	int mapped_fd;
	int cpu;
};

// A zeroed set is empty.
struct ring_set {
	VECTOR_OF(struct shared_ring);
};

// An option_parser for -m, whose field is a size_t: pages, or a size with B, K, M or G.
struct error *ring_set_parse_pages(void *pages, const char *value) MUST_CHECK;

// With `pages` of 0, the size suits the events and shrinks to fit the locked-memory limit.
struct error *ring_set_map(struct ring_set *set, const struct event_list *events, size_t pages)
	MUST_CHECK;
void ring_set_deinit(struct ring_set *set);

// The position in the set of the ring that an event on `cpu` writes to.
size_t ring_set_index(const struct ring_set *set, int cpu);

// Sleeps until a ring needs reading, a task exits, `other_fd` is readable, or the time is up.
void ring_set_wait(struct ring_set *set, int other_fd, int milliseconds);
// Whether every task that could write to the rings has exited.
bool ring_set_is_abandoned(const struct ring_set *set);
