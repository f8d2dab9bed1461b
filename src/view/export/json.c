// SPDX-License-Identifier: GPL-2.0-or-later
// perf's JSON: the header, then each sample with its callchain.
#include <time.h>

#include "base/quote.h"
#include "pipeline/pipeline.h"
#include "view/export/export.h"

#define IN_HEADERS "\t\t"
#define IN_SAMPLE "\n\t\t\t"
#define IN_FRAME IN_SAMPLE "\t\t"

// What follows the address of each of a worker's frames.
struct frame_texts {
	_Alignas(CACHE_LINE) VECTOR(struct bytes) texts;
	struct arena storage;
	u64 sample_count;
};

struct json_job {
	struct export *export;
	struct frame_texts *workers;
	bool has_samples;
};

static void format_string_header(const char *key, const char *value, struct text *out)
{
	text_printf(out, IN_HEADERS "\"%s\": ", key);
	text_append_json_string(out, value ?: "");
	text_append_string(out, ",\n");
}

static void format_number_header(const char *key, u64 value, struct text *out)
{
	text_printf(out, IN_HEADERS "\"%s\": %" PRIu64 ",\n", key, value);
}

static void format_headers(const struct recording *recording, struct text *out)
{
	const struct recording_info *info = &recording->info;
	const struct file_header *header = &recording->header;
	char date[32] = "";
	struct tm parts;

	if (gmtime_r(&recording->files.items[0].status.st_mtime, &parts))
		strftime(date, sizeof(date), "%FT%TZ", &parts);
	text_append_string(out, "{\n\t\"linux-perf-json-version\": 1,\n\t\"headers\": {\n");
	format_number_header("header-version", header->magic != PERFDATA_MAGIC_V1, out);
	format_string_header("captured-on", date, out);
	format_number_header("data-offset", header->data.offset, out);
	format_number_header("data-size", header->data.size, out);
	format_number_header("feat-offset", header->data.offset + header->data.size, out);
	format_string_header("hostname", info->hostname, out);
	format_string_header("os-release", info->os_release, out);
	format_string_header("arch", info->arch, out);
	format_string_header("cpu-desc", info->cpu_description, out);
	format_string_header("cpuid", info->cpu_id, out);
	format_number_header("nrcpus-online", info->cpus_online, out);
	format_number_header("nrcpus-avail", info->cpus_available, out);
	if (recording_info_has(info, FEATURE_CLOCK_DATA)) {
		format_number_header("clockid", info->clock.id, out);
		format_number_header("clock-time", info->clock.clock_time, out);
		format_number_header("real-time", info->clock.wall_time, out);
	}
	format_string_header("perf-version", info->recorder_version, out);
	text_append_string(out, IN_HEADERS "\"cmdline\": [");
	vector_for_each(word, &info->command_line) {
		text_append_string(out,
				   word == info->command_line.items ? IN_SAMPLE : "," IN_SAMPLE);
		text_append_json_string(out, *word);
	}
	text_append_string(out, "\n" IN_HEADERS "]\n\t},\n\t\"samples\": [");
}

static struct bytes describe_frame(struct frame_texts *known, const struct frame *frame)
{
	const struct symbol *symbol = frame_symbol(frame);
	AUTO_TEXT text = { 0 };

	text_append_char(&text, '"');
	if (symbol) {
		text_append_string(&text, "," IN_FRAME "\"symbol\": ");
		text_append_json_string(&text, symbol->name);
		text_append_string(&text, "," IN_FRAME "\"dso\": ");
		text_append_json_string(&text, frame->module->name);
	}
	text_append_string(&text, IN_SAMPLE "\t}");
	return (struct bytes){ arena_copy(&known->storage, text.data, text.size), text.size };
}

static void format_frame(struct frame_texts *known, const struct resolver *resolver, u32 frame,
			 u64 address, struct text *out)
{
	vector_extend_to(&known->texts, frame + 1);
	struct bytes *text = &known->texts.items[frame];

	if (!text->data)
		*text = describe_frame(known, frame_table_get(&resolver->frames, frame));
	text_append_string(out, IN_SAMPLE "\t{" IN_FRAME "\"ip\": \"0x");
	text_append_hex(out, address, 0);
	text_append(out, text->data, text->size);
}

static void format_callchain(struct frame_texts *known, struct resolver *resolver,
			     const struct item *item, const struct sample *sample, struct text *out)
{
	struct stack stack = resolver_stack(resolver, item->task, &item->record.event->attr, sample,
					    STACK_DEPTH_LIMIT);
	struct stack_addresses addresses = { .resolver = resolver, .sample = sample };

	if (!stack.depth)
		format_frame(known, resolver,
			     resolver_frame(resolver, item->task, sample->cpumode, sample->ip),
			     sample->ip, out);
	for (size_t i = 0; i < stack.depth; i++) {
		text_append_repeated(out, ',', i > 0);
		format_frame(known, resolver, stack.frames[i], stack_addresses_next(&addresses),
			     out);
	}
}

static void format_member(const char *opening, s64 value, struct text *out)
{
	text_append_string(out, opening);
	text_append_signed(out, value, 0);
}

// Each starts with a comma, which the very first must lose.
static void format_sample(struct frame_texts *known, struct resolver *resolver,
			  const struct item *item, const struct sample *sample, struct text *out)
{
	format_member(",\n\t\t{" IN_SAMPLE "\"timestamp\": ", (s64)sample->time, out);
	format_member("," IN_SAMPLE "\"pid\": ", sample->pid, out);
	format_member("," IN_SAMPLE "\"tid\": ", sample->tid, out);
	format_member("," IN_SAMPLE "\"cpu\": ", sample->cpu, out);
	text_append_string(out, "," IN_SAMPLE "\"comm\": ");
	text_append_json_string(out, item->task->comm);
	text_append_string(out, "," IN_SAMPLE "\"callchain\": [");
	format_callchain(known, resolver, item, sample, out);
	text_append_string(out, IN_SAMPLE "]\n\t\t}");
}

static void frame_texts_clear(struct frame_texts *known)
{
	vector_deinit(&known->texts);
	arena_deinit(&known->storage);
}

static struct error *format_batch(void *context, struct worker *worker, struct batch *batch)
{
	struct json_job *job = context;
	struct frame_texts *known = &job->workers[worker->index];

	if (resolver_is_crowded(&worker->resolver)) {
		frame_texts_clear(known);
		resolver_forget(&worker->resolver);
	}
	vector_for_each(item, &batch->items) {
		struct sample sample;

		batch_prefetch(batch, item);
		TRY(item_decode(item, &sample));
		if (!filter_accepts_sample(&job->export->session->filter, item->task, &sample))
			continue;
		format_sample(known, &worker->resolver, item, &sample, &batch->text);
		known->sample_count++;
	}
	return NULL;
}

static struct error *write_batch(void *context, struct batch *batch)
{
	struct json_job *job = context;

	if (batch->text.size && !job->has_samples) {
		memmove(batch->text.data, batch->text.data + 1, --batch->text.size);
		job->has_samples = true;
	}
	return staged_file_write(&job->export->file, &batch->text);
}

struct error *export_json(struct export *export)
{
	struct session *session = export->session;
	AUTO_FREE struct frame_texts *workers = xcalloc_aligned(session->jobs, sizeof(*workers));
	struct json_job job = { .export = export, .workers = workers };
	AUTO_TEXT text = { 0 };

	format_headers(session->recording, &text);
	TRY(staged_file_write(&export->file, &text));
	struct error *error =
		pipeline_run(session, &(struct consumer){ .context = &job,
							  .wants_symbols = true,
							  .progress_label = "Converting",
							  .work = format_batch,
							  .commit = write_batch });

	for (unsigned i = 0; i < session->jobs; i++) {
		export->sample_count += workers[i].sample_count;
		frame_texts_clear(&workers[i]);
	}
	text_append_string(&text, "\n\t]\n}\n");
	return error ?: staged_file_write(&export->file, &text);
}
