// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/ring_set.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/parse.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

// What an ordinary user may lock for each CPU without touching `ulimit -l`.
#define USUAL_RING_BYTES (512 * KIB)
// Stack copies, tracepoints and high rates can fill that in a few milliseconds.
#define BUSY_RING_BYTES (4 * MIB)
#define BUSY_FREQUENCY 10000
#define BUSY_TOTAL_BYTES (128 * MIB)
// Twice the largest record.
#define SMALLEST_RING_BYTES (128 * KIB)
#define LARGEST_RING_BYTES (1024 * MIB)

struct error *ring_set_parse_pages(void *pages, const char *value)
{
	static const char units[] = "BKMG";
	size_t page_size = getpagesize(), digits = strspn(value, "0123456789");
	const char *unit = value[digits] ? strchr(units, toupper((u8)value[digits])) : NULL;
	u64 count = strtoull(value, NULL, 10);
	u64 unit_size = unit ? BIT(10 * (unit - units)) : page_size;

	if (strchr(value, ','))
		return error_create("a second size is for an AUX buffer, and perch records none");
	if (!digits || !count || value[digits + !!unit])
		return error_create("'%s' is not a number of pages, or a size such as 512K or 8M",
				    value);
	if (count > LARGEST_RING_BYTES / unit_size)
		return error_create("'%s' is more than the limit of %zu MiB", value,
				    LARGEST_RING_BYTES / MIB);
	size_t rounded = 1;

	while (rounded * page_size < count * unit_size)
		rounded *= 2;
	*(size_t *)pages = rounded;
	return NULL;
}

size_t ring_set_index(const struct ring_set *set, int cpu)
{
	size_t index = 0;

	while (index < set->count && set->items[index].cpu != cpu)
		index++;
	return index;
}

static void group_by_cpu(struct ring_set *set, const struct event_list *events)
{
	vector_for_each(event, events) {
		vector_for_each(descriptor, &(*event)->descriptors) {
			size_t index = ring_set_index(set, descriptor->cpu);

			if (index == set->count)
				vector_push(set, (struct shared_ring){ .mapped_fd = descriptor->fd,
								       .cpu = descriptor->cpu });
			vector_push(&set->items[index].live_fds, descriptor->fd);
		}
	}
}

static bool may_be_busy(const struct perf_event_attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_STACK_USER || !attr->freq ||
	       attr->sample_freq >= BUSY_FREQUENCY;
}

static size_t preferred_pages(const struct ring_set *set, const struct event_list *events)
{
	size_t bytes = USUAL_RING_BYTES;

	vector_for_each(event, events) {
		if (may_be_busy(&(*event)->attr))
			bytes = BUSY_RING_BYTES;
	}
	while (bytes > USUAL_RING_BYTES && bytes * set->count > BUSY_TOTAL_BYTES)
		bytes /= 2;
	return bytes / getpagesize();
}

static void unmap_all(struct ring_set *set)
{
	vector_for_each(shared, set) {
		if (shared->ring.control)
			ring_unmap(&shared->ring);
	}
}

static struct error *map_all(struct ring_set *set, size_t pages)
{
	vector_for_each(shared, set)
		TRY(ring_map(&shared->ring, shared->mapped_fd, pages));
	return NULL;
}

static struct error *map_largest(struct ring_set *set, size_t pages, size_t fewest_pages)
{
	for (;; pages /= 2) {
		struct error *error = map_all(set, pages);

		if (!error || (error->code != EPERM && error->code != ENOMEM))
			return error;
		if (pages <= fewest_pages)
			return error_hint(
				error,
				"Each CPU's buffer is locked memory. Ask for less with -m, or raise 'ulimit -l' or kernel.perf_event_mlock_kb.");
		error_destroy(error);
		unmap_all(set);
	}
}

static struct error *redirect_events(const struct shared_ring *shared)
{
	vector_for_each(fd, &shared->live_fds) {
		if (*fd != shared->mapped_fd &&
		    ioctl(*fd, PERF_EVENT_IOC_SET_OUTPUT, shared->mapped_fd))
			return error_from_errno(errno, "the events cannot share CPU %d's buffer",
						shared->cpu);
	}
	return NULL;
}

static struct error *check_event(const struct event *event, size_t pages)
{
	size_t bytes = pages * getpagesize();

	if (event->attr.write_backward)
		return error_create("'%s': perch keeps every record, so it has no overwrite mode",
				    event->name);
	if (pages && event->attr.sample_stack_user >= bytes)
		return error_create(
			"a buffer of %zu KiB is too small for even one stack copy; give -m more",
			bytes / KIB);
	return NULL;
}

struct error *ring_set_map(struct ring_set *set, const struct event_list *events, size_t pages)
{
	vector_for_each(event, events)
		TRY(check_event(*event, pages));
	group_by_cpu(set, events);
	TRY(map_largest(set, pages ?: preferred_pages(set, events),
			pages ?: SMALLEST_RING_BYTES / getpagesize()));
	vector_for_each(shared, set)
		TRY(redirect_events(shared));
	return NULL;
}

void ring_set_deinit(struct ring_set *set)
{
	unmap_all(set);
	vector_for_each(shared, set)
		vector_deinit(&shared->live_fds);
	vector_deinit(set);
}

// The event of a task that has exited is always ready, and so no use to wait on.
static void drop_dead_fds(struct shared_ring *shared)
{
	for (; shared->live_fds.count; shared->live_fds.count--) {
		struct pollfd probe = { .fd = *vector_last(&shared->live_fds) };

		if (poll(&probe, 1, 0) <= 0)
			return;
	}
}

void ring_set_wait(struct ring_set *set, int other_fd, int milliseconds)
{
	AUTO_FREE struct pollfd *polled = xcalloc(set->count + 1, sizeof(*polled));

	for (size_t i = 0; i < set->count; i++) {
		const struct shared_ring *shared = &set->items[i];

		polled[i].fd = shared->live_fds.count ? *vector_last(&shared->live_fds) : -1;
		polled[i].events = POLLIN;
	}
	polled[set->count] = (struct pollfd){ .fd = other_fd, .events = POLLIN };
	poll(polled, set->count + 1, milliseconds);
	for (size_t i = 0; i < set->count; i++) {
		if (polled[i].revents & (POLLHUP | POLLERR))
			drop_dead_fds(&set->items[i]);
	}
}

bool ring_set_is_abandoned(const struct ring_set *set)
{
	vector_for_each(shared, set) {
		if (shared->live_fds.count)
			return false;
	}
	return true;
}
