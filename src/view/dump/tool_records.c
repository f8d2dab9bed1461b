// SPDX-License-Identifier: GPL-2.0-or-later
// The part of record_format.h that deals with the records that a recorder writes itself.
#include "perfdata/sideband.h"
#include "view/record_format.h"

enum { CPU_MAP_LIST, CPU_MAP_MASK, CPU_MAP_RANGE };

static void append_rest_as_name(struct cursor *body, struct text *out)
{
	const char *name = (const char *)body->position;

	text_append_escaped(out, name, strnlen(name, cursor_remaining(body)));
}

static void format_id_index(struct cursor *body, struct text *out)
{
	u64 count = cursor_u64(body);
	struct cursor entries = cursor_slice(body, MIN(count, UINT16_MAX) * 4 * sizeof(u64));
	// A later revision adds a second array, for guests.
	bool has_guests = cursor_remaining(body) >= count * 2 * sizeof(u64);

	text_printf(out, " nr: %" PRIu64, count);
	while (cursor_remaining(&entries)) {
		text_printf(out, "\n ... id: %" PRIu64, cursor_u64(&entries));
		text_printf(out, "  idx: %" PRIu64, cursor_u64(&entries));
		text_printf(out, "  cpu: %" PRId64, (s64)cursor_u64(&entries));
		text_printf(out, "  tid: %" PRId64, (s64)cursor_u64(&entries));
		if (!has_guests)
			continue;
		text_printf(out, "  machine_pid: %" PRId64, (s64)cursor_u64(body));
		text_printf(out, "  vcpu: %" PRIu64, cursor_u64(body));
	}
}

static void format_aux_info(struct cursor *body, struct text *out)
{
	text_printf(out, " type: %u", cursor_u32(body));
}

static void format_aux_data(struct cursor *body, struct text *out)
{
	text_printf(out, " size: %#" PRIx64, cursor_u64(body));
	text_printf(out, "  offset: %#" PRIx64, cursor_u64(body));
	text_printf(out, "  ref: %#" PRIx64, cursor_u64(body));
	text_printf(out, "  idx: %u", cursor_u32(body));
	text_printf(out, "  tid: %d", (s32)cursor_u32(body));
	text_printf(out, "  cpu: %d", (s32)cursor_u32(body));
}

static void format_aux_error(struct cursor *body, struct text *out)
{
	u32 type = cursor_u32(body), code = cursor_u32(body);
	s32 cpu = (s32)cursor_u32(body), pid = (s32)cursor_u32(body), tid = (s32)cursor_u32(body);
	u32 revision = cursor_u32(body);
	u64 ip = cursor_u64(body), time = revision ? cursor_u64(body) : 0;

	text_printf(out, " %s error type %u time %" PRIu64,
		    type == 1 ? "instruction trace" : "unknown AUX", type, time / NSEC_PER_SEC);
	if (time)
		text_printf(out, ".%09" PRIu64, time % NSEC_PER_SEC);
	text_printf(out, " cpu %d pid %d tid %d ip %#" PRIx64 " code %u: ", cpu, pid, tid, ip,
		    code);
	append_rest_as_name(body, out);
}

static void format_thread_map(struct cursor *body, struct text *out)
{
	u64 count = cursor_u64(body);

	text_printf(out, " nr: %" PRIu64 " thread%s: ", count, count > 1 ? "s" : "");
	for (u64 i = 0; i < count && !body->overrun; i++) {
		text_printf(out, "%s%d", i ? ", " : "", (s32)cursor_u64(body));
		cursor_take(body, THREAD_MAP_NAME_SIZE);
	}
}

// "Any CPU" is UINT32_MAX, and prints as -1.
static void decode_cpu_map(struct cursor *body, struct u32_list *cpus)
{
	u16 encoding = cursor_u16(body);

	if (encoding == CPU_MAP_LIST) {
		for (u16 left = cursor_u16(body); left && !body->overrun; left--)
			vector_push(cpus, (u32)(s16)cursor_u16(body));
	} else if (encoding == CPU_MAP_MASK) {
		u32 words = cursor_u16(body), word_size = cursor_u16(body);

		cursor_take(body, word_size == sizeof(u64) ? sizeof(u32) : 0);
		for (u32 i = 0; i < words && !body->overrun; i++)
			for (u64 word = cursor_unsigned(body, word_size); word; word &= word - 1)
				vector_push(cpus, i * word_size * 8 + __builtin_ctzll(word));
	} else if (encoding == CPU_MAP_RANGE) {
		if (cursor_u8(body))
			vector_push(cpus, UINT32_MAX);
		cursor_take(body, 1);
		for (u32 cpu = cursor_u16(body), last = cursor_u16(body); cpu <= last; cpu++)
			vector_push(cpus, cpu);
	}
}

static void format_cpus(struct cursor *body, struct text *out)
{
	AUTO_VECTOR struct u32_list cpus = { 0 };

	decode_cpu_map(body, &cpus);
	for (size_t first = 0, next; first < cpus.count; first = next) {
		for (next = first + 1; next < cpus.count; next++)
			if (cpus.items[next] != cpus.items[next - 1] + UINT64_C(1))
				break;
		text_printf(out, "%s%d", first ? "," : "", (s32)cpus.items[first]);
		if (next - first > 1)
			text_printf(out, "-%u", cpus.items[next - 1]);
	}
}

static void format_cpu_map(struct cursor *body, struct text *out)
{
	text_append_string(out, ": ");
	format_cpus(body, out);
}

static void format_stat_config(struct cursor *body, struct text *out)
{
	u32 terms[STAT_CONFIG_TERMS] = { 0 };

	for (u64 left = cursor_u64(body); left && !body->overrun; left--) {
		u64 tag = cursor_u64(body), value = cursor_u64(body);

		if (tag < STAT_CONFIG_TERMS)
			terms[tag] = value;
	}
	text_printf(out, "\n... aggr_mode %u\n... scale     %u\n... interval  %u",
		    terms[STAT_CONFIG_AGGREGATION], terms[STAT_CONFIG_SCALE],
		    terms[STAT_CONFIG_INTERVAL]);
}

static void format_stat(struct cursor *body, struct text *out)
{
	text_printf(out, "\n... id %" PRIu64, cursor_u64(body));
	text_printf(out, ", cpu %d", (s32)cursor_u32(body));
	text_printf(out, ", thread %d", (s32)cursor_u32(body));
	text_printf(out, "\n... value %" PRIu64, cursor_u64(body));
	text_printf(out, ", enabled %" PRIu64, cursor_u64(body));
	text_printf(out, ", running %" PRIu64, cursor_u64(body));
}

static void format_stat_round(struct cursor *body, struct text *out)
{
	u64 type = cursor_u64(body);

	text_printf(out, "\n... time %" PRIu64 ", type %s", cursor_u64(body),
		    type == STAT_ROUND_FINAL ? "FINAL" : "INTERVAL");
}

static void format_event_update(struct cursor *body, struct text *out)
{
	u64 type = cursor_u64(body);

	text_printf(out, "\n... id:    %" PRIu64 "\n... ", cursor_u64(body));
	if (type == EVENT_UPDATE_SCALE) {
		union {
			u64 bits;
			double value;
		} scale = { .bits = cursor_u64(body) };

		text_printf(out, "scale: %f", scale.value);
	} else if (type == EVENT_UPDATE_UNIT || type == EVENT_UPDATE_NAME) {
		text_append_string(out, type == EVENT_UPDATE_UNIT ? "unit:  " : "name:  ");
		append_rest_as_name(body, out);
	} else if (type == EVENT_UPDATE_CPUS) {
		format_cpus(body, out);
	} else {
		text_append_string(out, "unknown type");
	}
}

static void format_time_conversion(struct cursor *body, struct text *out)
{
	text_printf(out, "\n... Time Shift      %" PRIu64, cursor_u64(body));
	// The misspelling is perf's, and what scripts look for.
	text_printf(out, "\n... Time Muliplier  %" PRIu64, cursor_u64(body));
	text_printf(out, "\n... Time Zero       %" PRIu64, cursor_u64(body));
	if (!cursor_remaining(body))
		return;
	text_printf(out, "\n... Time Cycles     %" PRIu64, cursor_u64(body));
	text_printf(out, "\n... Time Mask       %#" PRIx64, cursor_u64(body));
	text_printf(out, "\n... Cap Time Zero   %u", cursor_u8(body));
	text_printf(out, "\n... Cap Time Short  %u", cursor_u8(body));
}

static void (*const formats[RECORD_TYPE_LIMIT])(struct cursor *body, struct text *out) = {
	[RECORD_ID_INDEX] = format_id_index,	     [RECORD_AUXTRACE_INFO] = format_aux_info,
	[RECORD_AUXTRACE] = format_aux_data,	     [RECORD_AUXTRACE_ERROR] = format_aux_error,
	[RECORD_THREAD_MAP] = format_thread_map,     [RECORD_CPU_MAP] = format_cpu_map,
	[RECORD_STAT_CONFIG] = format_stat_config,   [RECORD_STAT] = format_stat,
	[RECORD_STAT_ROUND] = format_stat_round,     [RECORD_EVENT_UPDATE] = format_event_update,
	[RECORD_TIME_CONV] = format_time_conversion,
};

struct error *tool_record_format(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);

	if (formats[record->type])
		formats[record->type](&body, out);
	text_append_char(out, '\n');
	return record_check_body(record, &body);
}
