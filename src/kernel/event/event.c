// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/event/event.h"

#include <unistd.h>

struct event *event_list_add(struct event_list *list, const char *name, u32 type, u64 config)
{
	struct event *event = xmalloc(sizeof(*event));

	*event = (struct event){
		.name = xstrdup(name),
		.attr = { .type = type,
			  .size = sizeof(event->attr),
			  .config = config,
			  .exclude_guest = true },
		.leader = event,
		.group_size = 1,
		.scale = 1,
	};
	vector_push(list, event);
	return event;
}

// The PMU that an event must share with the rest of its group; NULL if any will do.
static const char *required_pmu(const struct event *event)
{
	return event->is_uncore || event->is_hybrid ? event->pmu : NULL;
}

// Moves the events that can be in one group with the one at `first` to just after it, keeping
// their order, and returns where they end.
static size_t gather_compatible(struct event_list *list, size_t first)
{
	const char *pmu = NULL;
	size_t end = first;

	for (size_t i = first; i < list->count; i++) {
		struct event *event = list->items[i];
		const char *required = required_pmu(event);

		if (i > first && (event->tool || list->items[first]->tool))
			continue;
		if (pmu && required && strcmp(pmu, required) != 0)
			continue;
		pmu = pmu ?: required;
		memmove(&list->items[end + 1], &list->items[end],
			(i - end) * sizeof(struct event *));
		list->items[end++] = event;
	}
	return end;
}

void event_list_group_compatible(struct event_list *list, size_t first, const char *name)
{
	for (size_t end; first < list->count; first = end) {
		struct event *leader = list->items[first];

		end = gather_compatible(list, first);
		for (size_t i = first; i < end; i++) {
			list->items[i]->leader = leader;
			list->items[i]->group_size = 1;
		}
		leader->group_size = end - first;
		if (name)
			leader->group_name = xstrdup(name);
	}
}

void event_rename(struct event *event, const char *name)
{
	char *copy = xstrdup(name);

	free(event->name);
	event->name = copy;
}

void event_add_filter(struct event *event, const char *filter)
{
	AUTO_FREE char *earlier = event->filter;

	event->filter = earlier ? xasprintf("(%s) && (%s)", earlier, filter) : xstrdup(filter);
}

void event_close(struct event *event)
{
	vector_for_each(descriptor, &event->descriptors)
		close(descriptor->fd);
	vector_deinit(&event->descriptors);
}

static void event_destroy(struct event *event)
{
	event_close(event);
	free(event->name);
	free(event->group_name);
	free(event->tracepoint);
	free(event->filter);
	free(event->pmu);
	free(event->unit);
	free(event->cgroup);
	vector_deinit(&event->cpus);
	free(event);
}

void event_list_truncate(struct event_list *list, size_t count)
{
	while (list->count > count)
		event_destroy(list->items[--list->count]);
}

void event_list_deinit(struct event_list *list)
{
	event_list_truncate(list, 0);
	vector_deinit(list);
}
