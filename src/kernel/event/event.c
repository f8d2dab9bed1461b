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

void event_list_group(struct event_list *list, size_t first, size_t end, const char *name)
{
	struct event *leader = list->items[first];

	for (size_t i = first; i < end; i++)
		list->items[i]->leader = leader;
	leader->group_size = end - first;
	leader->group_name = name ? xstrdup(name) : NULL;
}

void event_rename(struct event *event, const char *name)
{
	char *copy = xstrdup(name);

	free(event->name);
	event->name = copy;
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
