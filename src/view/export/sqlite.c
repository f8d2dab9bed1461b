// SPDX-License-Identifier: GPL-2.0-or-later
// The rows of schema.sql.
#include "analysis/export/sample_stream.h"
#include "base/quote.h"
#include "view/export/database.h"
#include "view/export/export.h"
#include "view/export/fields_json.h"

extern const struct bytes schema_sql;

struct thread_key {
	s32 pid;
	s32 tid;
	const char *comm;
};

struct sqlite_job {
	struct export *export;
	struct database database;
	struct sample_stream stream;
	struct key_table threads;
	struct text fields;
};

static struct error *insert_sample(void *context, const struct streamed_sample *streamed)
{
	struct sqlite_job *job = context;
	const struct item *item = streamed->item;
	const struct sample *sample = &streamed->sample;
	const struct tracepoint *tracepoint = item->event->tracepoint;
	struct thread_key key = { sample->pid, sample->tid, item->task->comm };
	u32 thread = key_table_add(&job->threads, &key, sizeof(key));
	u64 has = item->record.event->attr.sample_type, id = job->export->sample_count++;

	job->fields.size = 0;
	if (tracepoint && sample->raw.size)
		fields_format_json(tracepoint, sample->raw, &job->fields);
	return DATABASE_INSERT(&job->database, "samples", NUMBER(id), NUMBER(item->event->index),
			       NUMBER(thread), NUMBER(streamed->stack), NUMBER(sample->period),
			       NUMBER_IF(has & PERF_SAMPLE_TIME, sample->time),
			       NUMBER_IF(has & PERF_SAMPLE_CPU, sample->cpu),
			       NUMBER_IF(has & PERF_SAMPLE_IP, sample->ip),
			       NUMBER_IF(has & PERF_SAMPLE_ADDR, sample->addr),
			       NUMBER_IF(has & PERF_SAMPLE_WEIGHT_TYPE, sample->weight),
			       TEXT(job->fields.size ? text_string(&job->fields) : NULL));
}

static struct error *insert_recording(struct database *database, const struct recording *recording)
{
	const struct recording_info *info = &recording->info;
	AUTO_TEXT command = { 0 };

	text_append_shell_words(&command, &info->command_line);
	const char *const facts[][2] = {
		{ "hostname", info->hostname },
		{ "os_release", info->os_release },
		{ "arch", info->arch },
		{ "cpu", info->cpu_description },
		{ "recorder_version", info->recorder_version },
		{ "command", text_string(&command) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		TRY(DATABASE_INSERT(database, "recording", TEXT(facts[i][0]), TEXT(facts[i][1])));
	vector_for_each(event, &recording->events)
		TRY(DATABASE_INSERT(database, "events", NUMBER((*event)->index),
				    TEXT((*event)->name)));
	return NULL;
}

static struct error *insert_threads(struct sqlite_job *job)
{
	for (u32 id = 0; id < job->threads.count; id++) {
		const struct thread_key *key = key_table_get(&job->threads, id, sizeof(*key));

		TRY(DATABASE_INSERT(&job->database, "threads", NUMBER(id), NUMBER(key->pid),
				    NUMBER(key->tid), TEXT(key->comm)));
	}
	return NULL;
}

static struct error *insert_binaries(struct database *database, const struct module_set *modules)
{
	for (size_t index = 0; index < module_set_count(modules); index++) {
		const struct module *module = module_set_get(modules, index);
		struct build_id_digits id = build_id_digits(&module->identity.build_id);

		TRY(DATABASE_INSERT(database, "binaries", NUMBER(index), TEXT(module->name),
				    TEXT(module->identity.path),
				    TEXT(*id.string ? id.string : NULL)));
	}
	return NULL;
}

static struct error *insert_stacks(struct database *database, const struct sample_stream *stream)
{
	vector_for_each(level, &stream->levels) {
		const struct frame *frame = &level->frame;

		TRY(DATABASE_INSERT(
			database, "frames", NUMBER(level - stream->levels.items),
			NUMBER_IF(frame->module, frame->module ? frame->module->index : 0),
			NUMBER(frame->offset), TEXT(level->symbol ? level->symbol->name : NULL),
			TEXT(level->function), TEXT(level->file),
			NUMBER_IF(level->line, level->line), NUMBER(level->inline_depth > 0),
			NUMBER(frame->cpumode == PERF_RECORD_MISC_KERNEL)));
	}
	vector_for_each(stack, &stream->stacks)
		TRY(DATABASE_INSERT(database, "stacks", NUMBER(stack - stream->stacks.items),
				    NUMBER_IF(stack->first != NO_CALLER, stack->first),
				    NUMBER(stack->second)));
	return NULL;
}

static struct error *fill(struct sqlite_job *job)
{
	struct database *database = &job->database;
	const struct session *session = job->export->session;
	AUTO_FREE char *schema = xstrndup((const char *)schema_sql.data, schema_sql.size);

	TRY(database_open(database, job->export->file.staging_path, job->export->path));
	TRY(database_execute(database, schema));
	TRY(insert_recording(database, session->recording));
	TRY(sample_stream_run(&job->stream));
	TRY(insert_threads(job));
	TRY(insert_binaries(database, session->modules));
	TRY(insert_stacks(database, &job->stream));
	return database_execute(database, "COMMIT");
}

struct error *export_sqlite(struct export *export)
{
	struct sqlite_job job = {
		.export = export,
		.stream = { .session = export->session,
			    .inlines = export->inlines,
			    .context = &job,
			    .take = insert_sample },
	};

	if (!export->file.staging_path)
		return error_create("a database must be a regular file, which %s is not",
				    export->file.name);
	struct error *error = fill(&job);

	database_close(&job.database);
	sample_stream_deinit(&job.stream);
	key_table_deinit(&job.threads);
	text_deinit(&job.fields);
	return error;
}
