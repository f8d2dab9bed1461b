// SPDX-License-Identifier: GPL-2.0-or-later
// FEATURE_BUILD_ID: a run of RECORD_BUILD_ID records.
#include "perfdata/feature/layouts.h"

#define HOST_PID (-1)

struct build_id_field {
	u8 bytes[BUILD_ID_MAX_SIZE];
	// Only with MISC_BUILD_ID_SIZE.
	u8 size;
	u8 padding[3];
};

// Before Linux 2.6.35 there was no pid, so the path starts where the id's size would be.
static bool lacks_pid(struct cursor body, u16 misc)
{
	cursor_take(&body, sizeof(s32) + offsetof(struct build_id_field, size));
	u8 byte = cursor_u8(&body);

	return !(misc & MISC_BUILD_ID_SIZE) && (byte == '/' || byte == '[');
}

static void decode_record(struct recording_info *info, struct cursor *in)
{
	cursor_u32(in);
	u16 misc = cursor_u16(in);
	// A size that does not cover the header wraps around, and so overruns.
	struct cursor body = cursor_slice(in, cursor_u16(in) - sizeof(struct perf_event_header));
	s32 pid = lacks_pid(body, misc) ? HOST_PID : (s32)cursor_u32(&body);
	const struct build_id_field *field = (const void *)cursor_take(&body, sizeof(*field));

	if (!field) {
		cursor_fail(in);
		return;
	}
	size_t id_size = misc & MISC_BUILD_ID_SIZE ? field->size : BUILD_ID_MAX_SIZE;
	struct recorded_build_id entry = {
		.id = build_id_from_bytes(field->bytes, id_size),
		.path = xstrndup((const char *)body.position, cursor_remaining(&body)),
		.pid = pid,
		.cpumode = misc & PERF_RECORD_MISC_CPUMODE_MASK,
	};

	vector_push(&info->build_ids, entry);
}

static void encode_record(const struct recorded_build_id *entry, struct text *out)
{
	size_t length = strlen(entry->path), padded = ALIGN_UP(length + 1, PERFDATA_STRING_UNIT);
	struct build_id_field field = { .size = entry->id.size };
	struct perf_event_header header = {
		.type = RECORD_BUILD_ID,
		.misc = entry->cpumode | MISC_BUILD_ID_SIZE,
		.size = sizeof(header) + sizeof(entry->pid) + sizeof(field) + padded,
	};

	memcpy(field.bytes, entry->id.bytes, sizeof(field.bytes));
	text_append(out, &header, sizeof(header));
	text_append(out, &entry->pid, sizeof(entry->pid));
	text_append(out, &field, sizeof(field));
	text_append(out, entry->path, length);
	text_append_repeated(out, '\0', (ptrdiff_t)(padded - length));
}

void build_ids_layout(struct codec *codec, struct recording_info *info)
{
	switch (codec->direction) {
	case CODEC_DECODE:
		while (codec_continues(codec, true))
			decode_record(info, codec->in);
		break;
	case CODEC_ENCODE:
		vector_for_each(entry, &info->build_ids)
			encode_record(entry, codec->out);
		break;
	case CODEC_RELEASE:
		vector_for_each(entry, &info->build_ids)
			free(entry->path);
		vector_deinit(&info->build_ids);
		break;
	}
}

struct error *build_id_record_decode(struct recording_info *info, struct cursor *record)
{
	decode_record(info, record);
	return record->overrun ? error_create("a BUILD_ID record is too short") : NULL;
}
