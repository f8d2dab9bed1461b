// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/escort.h"

#include "kernel/event/open.h"

#define TRAILER_FIELDS                                                                 \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

// Context switches stay behind: there can be as many of them as of samples.
static void copy_tracking(struct perf_event_attr *to, const struct perf_event_attr *from)
{
	to->mmap = from->mmap;
	to->mmap2 = from->mmap2;
	to->mmap_data = from->mmap_data;
	to->build_id = from->build_id;
	to->comm = from->comm;
	to->comm_exec = from->comm_exec;
	to->task = from->task;
	to->namespaces = from->namespaces;
	to->cgroup = from->cgroup;
	to->ksymbol = from->ksymbol;
	to->bpf_event = from->bpf_event;
}

static void add_escort(struct event_list *list, const struct event *tracker)
{
	const struct perf_event_attr *model = &tracker->attr;
	struct perf_event_attr *attr =
		&event_list_add(list, tracker->name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY)->attr;

	attr->sample_type = model->sample_type & TRAILER_FIELDS;
	attr->sample_id_all = model->sample_id_all;
	attr->read_format = model->read_format;
	attr->inherit = model->inherit;
	attr->disabled = model->disabled;
	attr->enable_on_exec = model->enable_on_exec;
	attr->use_clockid = model->use_clockid;
	attr->clockid = model->clockid;
	attr->exclude_kernel = model->exclude_kernel;
}

static struct error *open_as_escort(struct event_list *events, struct event *escort,
				    const struct target *target)
{
	const struct perf_event_attr wanted = escort->attr;

	// Its ring is to signal every record, which the file need not say.
	escort->attr.watermark = true;
	escort->attr.wakeup_watermark = 1;
	TRY(event_list_open(events, target));
	escort->attr.watermark = wanted.watermark;
	escort->attr.wakeup_watermark = wanted.wakeup_watermark;
	vector_for_each(descriptor, &escort->descriptors)
		descriptor->is_escort = true;
	return NULL;
}

static struct error *open_with_escort(struct event_list *events, struct event *tracker,
				      const struct target *target)
{
	CLEANUP(event_list_deinit) struct event_list escorts = { 0 };
	const struct perf_event_attr wanted = tracker->attr;

	copy_tracking(&tracker->attr, &(struct perf_event_attr){ 0 });
	TRY(event_list_open(events, target));
	add_escort(&escorts, tracker);
	struct event *escort = escorts.items[0];

	copy_tracking(&escort->attr, &wanted);
	TRY(open_as_escort(&escorts, escort, target));
	copy_tracking(&tracker->attr, &escort->attr);
	vector_for_each(descriptor, &escort->descriptors)
		vector_push(&tracker->descriptors, *descriptor);
	escort->descriptors.count = 0;
	return NULL;
}

struct error *event_list_open_escorted(struct event_list *events, struct event *tracker,
				       const struct target *target)
{
	// Only by their times can the records of two rings be put in order.
	if (!(tracker->attr.sample_type & PERF_SAMPLE_TIME))
		return event_list_open(events, target);
	if (event_is_software(tracker, PERF_COUNT_SW_DUMMY) && !tracker->attr.context_switch)
		return open_as_escort(events, tracker, target);
	return open_with_escort(events, tracker, target);
}
