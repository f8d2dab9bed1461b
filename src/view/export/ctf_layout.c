// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/export/ctf_layout.h"

#include <ctype.h>

#include "base/quote.h"
#include "perfdata/sideband.h"
#include "perfdata/tracepoint.h"

enum integer { U32, S32, U64, S64, HEX32, HEX64 };

static const char *const integer_names[] = {
	[U32] = "u32", [S32] = "s32",	  [U64] = "u64",
	[S64] = "s64", [HEX32] = "hex32", [HEX64] = "hex64",
};

struct walk {
	struct text *out;
	bool is_declaring;
	struct interner declared;
};

// Readers drop a leading underscore, which keeps a name from being taken for a keyword.
static const char *unique_name(struct walk *walk, const char *name)
{
	AUTO_TEXT unique = { 0 };

	text_append_repeated(&unique, '_', *name != '_');
	for (; *name; name++)
		text_append_char(&unique, isalnum((u8)*name) ? *name : '_');
	if (interner_find(&walk->declared, unique.data, unique.size) != INTERNER_ABSENT)
		text_printf(&unique, "_dupl_%zu", walk->declared.keys.count);
	return interner_add_string(&walk->declared, text_string(&unique));
}

static void encode_integer(struct walk *walk, enum integer type, u64 value)
{
	if (type == U32 || type == S32 || type == HEX32)
		text_append(walk->out, &(u32){ value }, sizeof(u32));
	else
		text_append(walk->out, &value, sizeof(value));
}

static void put_integer(struct walk *walk, const char *name, enum integer type, u64 value)
{
	if (walk->is_declaring)
		text_printf(walk->out, "\t\t%s %s;\n", integer_names[type],
			    unique_name(walk, name));
	else
		encode_integer(walk, type, value);
}

static void put_string(struct walk *walk, const char *name, const char *string, size_t limit)
{
	if (walk->is_declaring) {
		text_printf(walk->out, "\t\tstring %s;\n", unique_name(walk, name));
		return;
	}
	text_append_escaped(walk->out, string, string ? strnlen(string, limit) : 0);
	text_append_char(walk->out, '\0');
}

// The caller then encodes `length` elements.
static void begin_sequence(struct walk *walk, const char *name, enum integer type, u32 length)
{
	if (!walk->is_declaring) {
		encode_integer(walk, U32, length);
		return;
	}
	AUTO_FREE char *wanted = xasprintf("%s_size", name);
	const char *length_name = unique_name(walk, wanted);

	text_printf(walk->out, "\t\tu32 %s;\n\t\t%s %s[%s];\n", length_name, integer_names[type],
		    unique_name(walk, name), length_name);
}

static enum integer integer_of(const struct field *field)
{
	bool is_wide = field->type.size == sizeof(u64);

	if (field->type.is_signed)
		return is_wide ? S64 : S32;
	if (field->is_pointer || field->is_long)
		return is_wide ? HEX64 : HEX32;
	return is_wide ? U64 : U32;
}

static void put_field(struct walk *walk, const struct tracepoint *tracepoint,
		      const struct field *field, struct bytes raw)
{
	struct field_value value = tracepoint_read_field(tracepoint, field, raw);
	enum integer type = integer_of(field);
	size_t length = field_value_length(&value);

	if (field->is_text) {
		put_string(walk, field->name, (const char *)value.bytes.data, value.bytes.size);
		return;
	}
	if (field->layout == FIELD_SCALAR) {
		put_integer(walk, field->name, type, field_value_element(&value, 0));
		return;
	}
	if (field->layout == FIELD_ARRAY && field->size && field->size <= UINT16_MAX) {
		length = field->size / field->type.size;
		if (walk->is_declaring)
			text_printf(walk->out, "\t\t%s %s[%zu];\n", integer_names[type],
				    unique_name(walk, field->name), length);
	} else {
		begin_sequence(walk, field->name, type, length);
	}
	for (size_t i = 0; !walk->is_declaring && i < length; i++)
		encode_integer(walk, type, field_value_element(&value, i));
}

static void walk_sample(struct walk *walk, const struct recorded_event *event,
			const struct sample *sample)
{
	const struct {
		u64 bits;
		const char *name;
		enum integer type;
		u64 value;
	} members[] = {
		{ PERF_SAMPLE_IP, "perf_ip", HEX64, sample->ip },
		{ PERF_SAMPLE_TID, "perf_tid", S32, sample->tid },
		{ PERF_SAMPLE_TID, "perf_pid", S32, sample->pid },
		{ PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER, "perf_id", U64, sample->id },
		{ PERF_SAMPLE_STREAM_ID, "perf_stream_id", U64, sample->stream_id },
		{ PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ, "perf_period", U64, sample->period },
		{ PERF_SAMPLE_WEIGHT_TYPE, "perf_weight", U64, sample->weight },
		{ PERF_SAMPLE_DATA_SRC, "perf_data_src", U64, sample->data_source },
		{ PERF_SAMPLE_TRANSACTION, "perf_transaction", U64, sample->transaction },
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (event->attr.sample_type & members[i].bits)
			put_integer(walk, members[i].name, members[i].type, members[i].value);
	}
	if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN) {
		begin_sequence(walk, "perf_callchain", HEX64, sample->callchain.count);
		for (size_t i = 0; i < sample->callchain.count; i++)
			encode_integer(walk, HEX64, words_get(sample->callchain, i));
	}
	if (!event->tracepoint || !(event->attr.sample_type & PERF_SAMPLE_RAW))
		return;
	struct field_list fields = tracepoint_all_fields(event->tracepoint);

	for (size_t i = 0; i < fields.count; i++)
		put_field(walk, event->tracepoint, &fields.items[i], sample->raw);
}

// These are declared without a record.
static struct error *walk_comm(struct walk *walk, const struct record *record)
{
	struct comm_record comm = { 0 };

	if (record)
		TRY(comm_record_decode(record, &comm));
	put_integer(walk, "pid", U32, comm.pid);
	put_integer(walk, "tid", U32, comm.tid);
	put_string(walk, "comm", comm.comm, UINT16_MAX);
	return NULL;
}

static struct error *walk_task(struct walk *walk, const struct record *record)
{
	struct task_record task = { 0 };

	if (record)
		TRY(task_record_decode(record, &task));
	put_integer(walk, "pid", U32, task.pid);
	put_integer(walk, "ppid", U32, task.parent_pid);
	put_integer(walk, "tid", U32, task.tid);
	put_integer(walk, "ptid", U32, task.parent_tid);
	put_integer(walk, "time", U64, task.time);
	return NULL;
}

static struct error *walk_mapping(struct walk *walk, const struct record *record)
{
	struct mmap_record mapping = { 0 };

	if (record)
		TRY(mmap_record_decode(record, &mapping));
	put_integer(walk, "pid", U32, mapping.pid);
	put_integer(walk, "tid", U32, mapping.tid);
	put_integer(walk, "start", HEX64, mapping.start);
	put_string(walk, "filename", mapping.path, UINT16_MAX);
	return NULL;
}

// Their ids follow those of the recording's events.
static const struct other_kind {
	u32 type;
	const char *name;
	struct error *(*walk)(struct walk *walk, const struct record *record);
} other_kinds[] = {
	{ PERF_RECORD_COMM, "perf_comm", walk_comm },
	{ PERF_RECORD_EXIT, "perf_exit", walk_task },
	{ PERF_RECORD_FORK, "perf_fork", walk_task },
	{ PERF_RECORD_MMAP, "perf_mmap", walk_mapping },
	{ PERF_RECORD_MMAP2, "perf_mmap2", walk_mapping },
};

static const struct other_kind *find_other_kind(u32 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(other_kinds); i++) {
		if (other_kinds[i].type == type)
			return &other_kinds[i];
	}
	return NULL;
}

bool ctf_converts_record(u32 type)
{
	return find_other_kind(type);
}

void ctf_append_literal(struct text *out, const char *string)
{
	AUTO_TEXT escaped = { 0 };

	// Without control characters, a JSON string is one in the metadata's language too.
	text_append_name(&escaped, string ?: "", 0);
	text_append_json_string(out, text_string(&escaped));
}

void ctf_declare_events(const struct event_table *events, bool has_all_records, struct text *out)
{
	size_t count = events->count + (has_all_records ? ARRAY_SIZE(other_kinds) : 0);

	for (size_t id = 0; id < count; id++) {
		const struct other_kind *other =
			id < events->count ? NULL : &other_kinds[id - events->count];
		struct walk walk = { .out = out, .is_declaring = true };

		text_printf(out, "\nevent {\n\tid = %zu;\n\tstream_id = 0;\n\tname = ", id);
		ctf_append_literal(out, other ? other->name : events->items[id]->name);
		text_append_string(out, ";\n\tfields := struct {\n");
		if (other)
			error_destroy(other->walk(&walk, NULL));
		else
			walk_sample(&walk, events->items[id], &(struct sample){ 0 });
		text_append_string(out, "\t};\n};\n");
		interner_deinit(&walk.declared);
	}
}

struct error *ctf_encode_event(const struct event_table *events, const struct item *item,
			       const struct sample *sample, struct text *out)
{
	const struct other_kind *other = find_other_kind(item->record.type);
	struct ctf_event_header header = { other ? events->count + (other - other_kinds) :
						   item->event->index,
					   sample->time };
	struct walk walk = { .out = out };

	text_append(out, &header, sizeof(header));
	if (other)
		return other->walk(&walk, &item->record);
	walk_sample(&walk, item->event, sample);
	return NULL;
}
