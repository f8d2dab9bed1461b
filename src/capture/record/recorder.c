// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/recorder.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "capture/event_info.h"
#include "capture/host_info.h"
#include "capture/record/ring_set.h"
#include "capture/record/synthesize.h"
#include "capture/stop_signals.h"
#include "capture/workload.h"
#include "kernel/event/open.h"
#include "perfdata/sample.h"
#include "perfdata/tool_records.h"

// The most that a killed recorder loses, and that a binary waits to have its build id read.
#define DRAIN_INTERVAL_MS 200

struct recorder {
	struct recorder_settings *settings;
	struct stop_signals signals;
	struct workload workload;
	struct ring_set rings;
	struct destination destination;
	struct event_table events;
	struct recording_info info;
	struct writer writer;
	struct binary_catalog binaries;
	struct record_sink sink;
	u64 wakeups;
};

#define warn(recorder, ...)                          \
	do {                                         \
		if (!(recorder)->settings->quiet)    \
			warning_report(__VA_ARGS__); \
	} while (0)

static struct error *open_events(struct recorder *recorder)
{
	struct recorder_settings *settings = recorder->settings;
	struct target *target = &settings->target;

	TRY(target_resolve(target, settings->workload.count, true));
	if (settings->workload.count) {
		recorder->workload.stdout_to_stderr = recorder->destination.is_stdout;
		TRY(workload_fork(&recorder->workload, settings->workload.words));
		target_set_workload(target, recorder->workload.pid);
	}
	TRY(event_list_configure_sampling(&settings->events, &settings->sampling, target));
	attr_switches_apply(&settings->switches, &settings->events);
	TRY(event_list_open(&settings->events, target));
	return ring_set_map(&recorder->rings, &settings->events, settings->ring_pages);
}

static struct error *begin_recording(struct recorder *recorder)
{
	const struct recorder_settings *settings = recorder->settings;
	struct recording_info *info = &recorder->info;

	host_info_gather(info, &settings->command_line);
	if (settings->switches.clock.is_set)
		host_info_note_clock(info, settings->switches.clock.id);
	TRY(event_info_gather(&settings->events, &recorder->events, info));
	rewriter_describe_events(&settings->events, &recorder->events);
	recorder->sink.rewriter = rewriter_create(&settings->events);
	recorder->binaries.info = info;
	recorder->sink.writer = &recorder->writer;
	recorder->sink.binaries = settings->no_build_ids ? NULL : &recorder->binaries;
	return writer_begin(&recorder->writer, &recorder->destination, &recorder->events, info);
}

static void describe_events(struct recorder *recorder)
{
	const struct event_list *events = &recorder->settings->events;
	struct text *out = &recorder->writer.pending;
	AUTO_VECTOR VECTOR(struct id_index_entry) index = { 0 };

	vector_for_each(event, events) {
		vector_for_each(descriptor, &(*event)->descriptors)
			vector_push(&index, (struct id_index_entry){
						    .id = descriptor->id,
						    .ring = ring_set_index(&recorder->rings,
									   descriptor->cpu),
						    .cpu = descriptor->cpu,
						    .tid = descriptor->tid,
					    });
	}
	record_put_id_index(out, index.items, index.count);
	for (size_t i = 0; i < events->count; i++) {
		const struct event *event = events->items[i];

		if (event->unit)
			record_put_event_unit(out, recorder->events.items[i], event->unit);
		if (event->scale != 1)
			record_put_event_scale(out, recorder->events.items[i], event->scale);
	}
}

static void describe_target(const struct target *target, struct text *out)
{
	AUTO_VECTOR VECTOR(struct thread_map_entry) threads = { 0 };

	vector_for_each(thread, &target->threads)
		vector_push(&threads, (struct thread_map_entry){ .tid = thread->tid });
	if (!threads.count)
		vector_push(&threads, (struct thread_map_entry){ .tid = -1 });
	record_put_thread_map(out, threads.items, threads.count);
	record_put_cpu_map(out, (const s32 *)target->cpus.items, target->cpus.count);
}

static void describe_kernel(struct recorder *recorder)
{
	bool samples_kernel = false;

	vector_for_each(event, &recorder->settings->events)
		samples_kernel |= !(*event)->attr.exclude_kernel;
	if (!recorder->settings->quiet)
		event_list_report_lost_kernel(&recorder->settings->events);
	if (samples_kernel && !synthesize_kernel(&recorder->sink))
		warn(recorder,
		     "the kernel hides its addresses, so its functions will have no names. See kernel.kptr_restrict.");
}

static const struct event *tracking_event(const struct event_list *events)
{
	vector_for_each(event, events) {
		if ((*event)->is_tracking)
			return *event;
	}
	return events->items[0];
}

static void describe_tasks(struct recorder *recorder)
{
	const struct event *tracking = tracking_event(&recorder->settings->events);

	// Started first, so that nothing can be mapped unseen between /proc and the kernel's
	// records.
	if (!tracking->attr.enable_on_exec) {
		vector_for_each(descriptor, &tracking->descriptors)
			ioctl(descriptor->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
	size_t hidden =
		synthesize_tasks(&recorder->sink, &recorder->settings->target, &tracking->attr);

	if (hidden)
		warn(recorder,
		     "%zu of the processes would not show their mappings, so their functions will have no names. Run as root to see them.",
		     hidden);
}

// Nothing is displaced until all that can go wrong at the start has gone right.
static struct error *start(struct recorder *recorder)
{
	TRY(open_events(recorder));
	TRY(begin_recording(recorder));
	describe_events(recorder);
	describe_target(&recorder->settings->target, &recorder->writer.pending);
	describe_kernel(recorder);
	describe_tasks(recorder);
	record_put_marker(&recorder->writer.pending, RECORD_FINISHED_INIT);
	TRY(record_sink_flush(&recorder->sink));
	event_list_start(&recorder->settings->events);
	if (recorder->workload.pid)
		TRY(workload_release(&recorder->workload));
	return destination_commit(&recorder->destination);
}

// One round: every ring is read once, which bounds how far out of order records can be.
static struct error *drain(struct recorder *recorder)
{
	bool has_records = false;

	vector_for_each(shared, &recorder->rings) {
		has_records |= ring_begin_batch(&shared->ring);
		for (const struct perf_event_header *record; (record = ring_next(&shared->ring));)
			record_sink_accept(&recorder->sink, record);
	}
	record_sink_end_round(&recorder->sink);
	if (has_records)
		record_put_marker(&recorder->writer.pending, RECORD_FINISHED_ROUND);
	return record_sink_flush(&recorder->sink);
}

static bool is_over(struct recorder *recorder)
{
	const struct recorder_settings *settings = recorder->settings;
	bool is_signalled = stop_signals_check(&recorder->signals);

	if (settings->workload.count && workload_has_ended(&recorder->workload))
		return true;
	return is_signalled ||
	       (settings->target.kind == TARGET_TASKS && ring_set_is_abandoned(&recorder->rings));
}

static struct error *capture(struct recorder *recorder)
{
	struct error *error = NULL;

	while (!error) {
		ring_set_wait(&recorder->rings, recorder->signals.fd, DRAIN_INTERVAL_MS);
		recorder->wakeups++;
		if (is_over(recorder))
			break;
		error = drain(recorder);
	}
	event_list_switch(&recorder->settings->events, false);
	return error ?: drain(recorder);
}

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
static void settle_losses(struct recorder *recorder)
{
	struct record_totals *totals = &recorder->sink.totals;
	u64 sum = 0;

	vector_for_each(event, &recorder->settings->events) {
		vector_for_each(descriptor, &(*event)->descriptors) {
			u64 lost = read_lost_count(*event, descriptor);

			if (lost)
				synthesize_lost_samples(&recorder->writer, &(*event)->attr,
							descriptor->id, lost);
			sum += lost;
		}
	}
	totals->overflowed = MAX(totals->overflowed, sum);
}

static struct error *finish(struct recorder *recorder)
{
	const struct record_totals *totals = &recorder->sink.totals;

	record_sink_settle(&recorder->sink);
	TRY(record_sink_flush(&recorder->sink));
	if (recorder->sink.rewriter && !recorder->settings->quiet)
		rewriter_warn(recorder->sink.rewriter);
	settle_losses(recorder);
	recorder->info.first_sample_time = totals->first_sample_time;
	recorder->info.last_sample_time = totals->last_sample_time;
	recorder->info.present |= BIT(FEATURE_SAMPLE_TIME);
	vector_for_each(path, &recorder->binaries.replaced)
		warn(recorder,
		     "%s was replaced before its build id was read, so its names may be wrong. --buildid-mmap prevents this.",
		     *path);
	return writer_finish(&recorder->writer);
}

static struct error *record(struct recorder *recorder)
{
	const struct destination *destination = &recorder->destination;

	TRY(start(recorder));
	struct error *error = capture(recorder) ?: finish(recorder);

	if (destination->path)
		return error_hint(error,
				  "perch can read what was recorded until then: report -i %s",
				  destination->name);
	return error;
}

// Comes after the recording is complete, because the workload may be slow to die.
static int end_workload(struct recorder *recorder)
{
	struct workload *workload = &recorder->workload;
	int stop_signal = recorder->signals.received;
	bool is_running = workload->pid;

	if (!recorder->settings->workload.count)
		return stop_signal ? 128 + stop_signal : 0;
	workload_finish(workload, SIGTERM);
	if (stop_signal)
		return workload_exit_status(workload);
	// The command only set a time limit, and the tasks ended sooner.
	if (is_running)
		return 0;
	if (!recorder->settings->quiet)
		workload_report_signal(workload);
	return workload_exit_status(workload);
}

static void recorder_deinit(struct recorder *recorder)
{
	rewriter_destroy(recorder->sink.rewriter);
	binary_catalog_deinit(&recorder->binaries);
	writer_deinit(&recorder->writer);
	recording_info_deinit(&recorder->info);
	event_table_deinit(&recorder->events);
	ring_set_deinit(&recorder->rings);
}

struct error *recorder_run(struct recorder_settings *settings, struct recorder_result *result)
{
	struct recorder recorder = { .settings = settings };
	// Opening a FIFO waits for its reader, which a signal must be able to interrupt.
	struct error *error = destination_open(&recorder.destination, settings->output) ?:
				      stop_signals_init(&recorder.signals);

	if (error)
		return error_first(error, destination_close(&recorder.destination));
	error = record(&recorder);
	error = error_first(error, destination_close(&recorder.destination));
	stop_signals_deinit(&recorder.signals);
	*result = (struct recorder_result){
		.output_name = recorder.destination.name,
		.totals = recorder.sink.totals,
		.bytes = recorder.writer.bytes_written,
		.wakeups = recorder.wakeups,
		.exit_status = end_workload(&recorder),
	};
	recorder_deinit(&recorder);
	return error;
}
