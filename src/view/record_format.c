// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/record_format.h"

#include <sys/mman.h>

#include "perfdata/sideband.h"

static struct error *end_with_name(struct text *out, const char *name)
{
	text_append_name(out, name, 0);
	text_append_char(out, '\n');
	return NULL;
}

static void format_file_identity(const struct record *record, const struct mmap_record *mapping,
				 struct text *out)
{
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		text_append_string(out, " <");
		build_id_format(&mapping->build_id, out);
		text_append_char(out, '>');
		return;
	}
	text_printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, mapping->major, mapping->minor,
		    mapping->inode, mapping->inode_generation);
}

void permissions_format(u32 protection, u32 flags, struct text *out)
{
	text_append_char(out, protection & PROT_READ ? 'r' : '-');
	text_append_char(out, protection & PROT_WRITE ? 'w' : '-');
	text_append_char(out, protection & PROT_EXEC ? 'x' : '-');
	text_append_char(out, flags & MAP_SHARED ? 's' : 'p');
}

static struct error *format_mmap(const struct record *record, struct text *out)
{
	struct mmap_record mapping;

	TRY(mmap_record_decode(record, &mapping));
	text_printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, mapping.pid,
		    mapping.tid, mapping.start, mapping.length, mapping.file_offset);
	if (record->type == PERF_RECORD_MMAP2) {
		format_file_identity(record, &mapping, out);
		text_append_string(out, "]: ");
		permissions_format(mapping.protection, mapping.flags, out);
	} else {
		text_append_string(out, mapping.protection & PROT_EXEC ? "]: x" : "]: r");
	}
	text_append_char(out, ' ');
	return end_with_name(out, mapping.path);
}

static struct error *format_lost(const struct record *record, struct text *out)
{
	struct lost_record lost;

	TRY(lost_record_decode(record, &lost));
	text_printf(out, " lost %" PRIu64 "\n", lost.count);
	return NULL;
}

static struct error *format_lost_samples(const struct record *record, struct text *out)
{
	struct lost_record lost;
	struct sample trailer;

	TRY(lost_record_decode(record, &lost));
	TRY(sample_decode(record, &trailer));
	text_printf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "\n", trailer.id, lost.count);
	return NULL;
}

static struct error *format_comm(const struct record *record, struct text *out)
{
	struct comm_record comm;

	TRY(comm_record_decode(record, &comm));
	text_append_string(out, record->misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
	text_append_name(out, comm.comm, 0);
	text_printf(out, ":%d/%d\n", comm.pid, comm.tid);
	return NULL;
}

static struct error *format_task(const struct record *record, struct text *out)
{
	struct task_record task;

	TRY(task_record_decode(record, &task));
	text_printf(out, "(%d:%d):(%d:%d)\n", task.pid, task.tid, task.parent_pid, task.parent_tid);
	return NULL;
}

static struct error *format_throttle(const struct record *record, struct text *out)
{
	struct throttle_record throttle;

	TRY(throttle_record_decode(record, &throttle));
	text_printf(out, " time: %" PRIu64 " id: %" PRIu64 " stream_id: %" PRIu64 "\n",
		    throttle.time, throttle.id, throttle.stream_id);
	return NULL;
}

static struct error *format_read(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);
	s32 pid = (s32)cursor_u32(&body), tid = (s32)cursor_u32(&body);
	u64 format = record->event->attr.read_format;
	struct counter_reading reading =
		sample_read_counters(cursor_counter_words(&body, format), format);
	struct counter_value first =
		reading.count ? counter_reading_get(&reading, 0) : (struct counter_value){ 0 };

	text_printf(out, ": %d %d ", pid, tid);
	text_append_name(out, record->event->name, 0);
	text_printf(out, " %" PRIu64 "\n", first.value);
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		text_printf(out, "... time enabled : %" PRIu64 "\n", reading.time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		text_printf(out, "... time running : %" PRIu64 "\n", reading.time_running);
	if (format & PERF_FORMAT_ID)
		text_printf(out, "... id           : %" PRIu64 "\n", first.id);
	if (format & PERF_FORMAT_LOST)
		text_printf(out, "... lost         : %" PRIu64 "\n", first.lost);
	return record_check_body(record, &body);
}

static struct error *format_aux(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);
	u64 offset = cursor_u64(&body), size = cursor_u64(&body), flags = cursor_u64(&body);

	text_printf(out, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [%s%s%s]\n",
		    offset, size, flags, flags & PERF_AUX_FLAG_TRUNCATED ? "T" : "",
		    flags & PERF_AUX_FLAG_OVERWRITE ? "O" : "",
		    flags & PERF_AUX_FLAG_PARTIAL ? "P" : "");
	return record_check_body(record, &body);
}

static struct error *format_itrace_start(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);
	u32 pid = cursor_u32(&body), tid = cursor_u32(&body);

	text_printf(out, " pid: %u tid: %u\n", pid, tid);
	return record_check_body(record, &body);
}

static struct error *format_switch(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (!is_out)
		text_append_string(out, " IN         ");
	else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		text_append_string(out, " OUT preempt");
	else
		text_append_string(out, " OUT        ");
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		text_append_string(out, is_out ? "  next pid/tid: " : "  prev pid/tid: ");
		text_append_signed(out, (s32)cursor_u32(&body), 5);
		text_append_char(out, '/');
		text_append_signed(out, (s32)cursor_u32(&body), -5);
	}
	text_append_char(out, '\n');
	return record_check_body(record, &body);
}

static struct error *format_namespaces(const struct record *record, struct text *out)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	struct namespaces_record namespaces;

	TRY(namespaces_record_decode(record, &namespaces));
	size_t count = namespaces.links.count / 2;

	text_printf(out, " %d/%d - nr_namespaces: %zu\n\t\t[", namespaces.pid, namespaces.tid,
		    count);
	for (size_t i = 0; i < count; i++) {
		if (i)
			text_append_string(out, i % 4 ? ", " : ", \n\t\t ");
		text_printf(out, "%zu/%s: %" PRIu64 "/%#" PRIx64, i,
			    i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN",
			    words_get(namespaces.links, i * 2),
			    words_get(namespaces.links, i * 2 + 1));
	}
	text_append_string(out, "]\n");
	return NULL;
}

static struct error *format_ksymbol(const struct record *record, struct text *out)
{
	struct ksymbol_record symbol;

	TRY(ksymbol_record_decode(record, &symbol));
	text_printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", symbol.address,
		    symbol.length, symbol.type, symbol.flags);
	return end_with_name(out, symbol.name);
}

static struct error *format_bpf_event(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);
	u16 type = cursor_u16(&body), flags = cursor_u16(&body);

	text_printf(out, " type %u, flags %u, id %u\n", type, flags, cursor_u32(&body));
	return record_check_body(record, &body);
}

static struct error *format_cgroup(const struct record *record, struct text *out)
{
	struct cgroup_record cgroup;

	TRY(cgroup_record_decode(record, &cgroup));
	text_printf(out, " cgroup: %" PRIu64 " ", cgroup.id);
	return end_with_name(out, cgroup.path);
}

static void format_poked_bytes(const char *label, struct cursor bytes, struct text *out)
{
	enum { PER_LINE = 16 };

	while (cursor_remaining(&bytes)) {
		text_printf(out, "            %s bytes:", label);
		for (int i = 0; i < PER_LINE && cursor_remaining(&bytes); i++)
			text_printf(out, " %02x", cursor_u8(&bytes));
		text_append_char(out, '\n');
	}
}

static struct error *format_text_poke(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);
	u64 address = cursor_u64(&body);
	u16 old_size = cursor_u16(&body), new_size = cursor_u16(&body);

	text_printf(out, " %" PRIx64 "  old len %u new len %u\n", address, old_size, new_size);
	format_poked_bytes("Old", cursor_slice(&body, old_size), out);
	format_poked_bytes("New", cursor_slice(&body, new_size), out);
	return record_check_body(record, &body);
}

static struct error *format_hardware_id(const struct record *record, struct text *out)
{
	struct cursor body = record_body(record);

	text_printf(out, " hw_id: %#" PRIx64 "\n", cursor_u64(&body));
	return record_check_body(record, &body);
}

void numbered_address_format(size_t number, u64 address, struct text *out)
{
	text_append_string(out, "..... ");
	text_append_unsigned(out, number, 2);
	text_append_string(out, ": ");
	text_append_hex_digits(out, address, 16);
	text_append_char(out, '\n');
}

void callchain_format_addresses(struct words callchain, struct text *out)
{
	text_printf(out, "... FP chain: nr:%u\n", callchain.count);
	for (size_t i = 0; i < callchain.count; i++)
		numbered_address_format(i, words_get(callchain, i), out);
}

static struct error *format_deferred_callchain(const struct record *record, struct text *out)
{
	struct deferred_callchain_record deferred;

	TRY(deferred_callchain_record_decode(record, &deferred));
	text_printf(out, " cookie: %#" PRIx64 "\n", deferred.cookie);
	callchain_format_addresses(deferred.callchain, out);
	return NULL;
}

static const struct record_kind {
	const char *name;
	// NULL if there is nothing to say beyond the name.
	struct error *(*format)(const struct record *record, struct text *out);
} kinds[RECORD_TYPE_LIMIT] = {
#define KERNEL(name, format) [PERF_RECORD_##name] = { #name, format }
	KERNEL(MMAP, format_mmap),
	KERNEL(LOST, format_lost),
	KERNEL(COMM, format_comm),
	KERNEL(EXIT, format_task),
	KERNEL(THROTTLE, format_throttle),
	KERNEL(UNTHROTTLE, format_throttle),
	KERNEL(FORK, format_task),
	KERNEL(READ, format_read),
	KERNEL(SAMPLE, NULL),
	KERNEL(MMAP2, format_mmap),
	KERNEL(AUX, format_aux),
	KERNEL(ITRACE_START, format_itrace_start),
	KERNEL(LOST_SAMPLES, format_lost_samples),
	KERNEL(SWITCH, format_switch),
	KERNEL(SWITCH_CPU_WIDE, format_switch),
	KERNEL(NAMESPACES, format_namespaces),
	KERNEL(KSYMBOL, format_ksymbol),
	KERNEL(BPF_EVENT, format_bpf_event),
	KERNEL(CGROUP, format_cgroup),
	KERNEL(TEXT_POKE, format_text_poke),
	KERNEL(AUX_OUTPUT_HW_ID, format_hardware_id),
#undef KERNEL
	[RECORD_CALLCHAIN_DEFERRED] = { "CALLCHAIN_DEFERRED", format_deferred_callchain },
#define TOOL(name) [RECORD_##name] = { #name, tool_record_format }
	TOOL(ATTR),
	TOOL(EVENT_TYPE),
	TOOL(TRACING_DATA),
	TOOL(BUILD_ID),
	TOOL(FINISHED_ROUND),
	TOOL(ID_INDEX),
	TOOL(AUXTRACE_INFO),
	TOOL(AUXTRACE),
	TOOL(AUXTRACE_ERROR),
	TOOL(THREAD_MAP),
	TOOL(CPU_MAP),
	TOOL(STAT_CONFIG),
	TOOL(STAT),
	TOOL(STAT_ROUND),
	TOOL(EVENT_UPDATE),
	TOOL(TIME_CONV),
	TOOL(FEATURE),
	TOOL(COMPRESSED),
	TOOL(FINISHED_INIT),
	TOOL(COMPRESSED2),
	TOOL(BPF_METADATA),
	TOOL(SCHEDSTAT_CPU),
	TOOL(SCHEDSTAT_DOMAIN),
#undef TOOL
};

const char *record_type_name(u32 type)
{
	return record_type_is_known(type) ? kinds[type].name : "UNKNOWN";
}

struct error *record_format(const struct record *record, struct text *out)
{
	size_t start = out->size;

	text_append_string(out, "PERF_RECORD_");
	text_append_string(out, record_type_name(record->type));
	if (!record_type_is_known(record->type) || !kinds[record->type].format)
		return end_with_name(out, "");
	struct error *error = kinds[record->type].format(record, out);

	// What was printed of a short record is not in it.
	if (error)
		out->size = start;
	return error;
}
