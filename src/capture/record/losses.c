// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/losses.h"

#include <unistd.h>

#include "capture/record/synthesize.h"
#include "perfdata/sample.h"

static u64 read_lost_count(const struct event *event, const struct event_descriptor *descriptor)
{
	// Room for a group's count and two times, and three words for each member.
	size_t capacity = (3 + 3 * event->leader->group_size) * sizeof(u64);
	AUTO_FREE u8 *buffer = xmalloc(capacity);
	ssize_t size = read(descriptor->fd, buffer, capacity);

	if (size <= 0)
		return 0;
	struct words words = { .data = buffer, .count = size / sizeof(u64) };
	struct counter_reading reading = sample_read_counters(words, event->attr.read_format);

	for (size_t i = 0; i < reading.count; i++) {
		struct counter_value counter = counter_reading_get(&reading, i);

		if (counter.id == descriptor->id)
			return counter.lost;
	}
	return 0;
}

// A ring tells of its losses only when it next takes a record, which the last may never do.
// Since Linux 6.0 the events keep a count too.
void losses_settle(struct record_sink *sink, const struct event_list *events, struct map *reported)
{
	vector_for_each(event, events) {
		vector_for_each(descriptor, &(*event)->descriptors) {
			u64 lost = read_lost_count(*event, descriptor);
			u64 earlier = map_get(reported, descriptor->id);

			if (lost <= earlier)
				continue;
			synthesize_lost_samples(sink->writer, &(*event)->attr, descriptor->id,
						lost - earlier);
			map_claim(reported, descriptor->id)->value = lost;
			sink->totals.counted_overflows += lost - earlier;
			sink->totals.descriptions_lost +=
				descriptor->is_escort ? lost - earlier : 0;
		}
	}
}
