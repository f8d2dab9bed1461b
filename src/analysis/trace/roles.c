// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/roles.h"

#include "capture/trace/abi.h"
#include "capture/trace/sources.h"
#include "perfdata/tracepoint.h"

// A live trace knows its own events by name, so that the same tracepoints may also be asked for as
// events in their own right.
static const struct known_event {
	enum role_kind kind;
	char live_name[24];
	char recorded_tracepoint[24];
	char value_field[8];
} known_events[] = {
	{ ROLE_ENTRY, CALL_ENTRIES_EVENT, CALL_ENTRIES_TRACEPOINT, "args" },
	{ ROLE_EXIT, CALL_EXITS_EVENT, CALL_EXITS_TRACEPOINT, "ret" },
	{ ROLE_RUN_TIME, RUN_TIME_EVENT, "", "runtime" },
};

static const struct known_event *find_known(const struct recorded_event *event, bool is_live)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++) {
		const struct known_event *known = &known_events[i];

		if (is_live ? !strcmp(event->name, known->live_name) :
			      event->tracepoint && !strcmp(tracepoint_name(event->tracepoint),
							   known->recorded_tracepoint))
			return known;
	}
	return NULL;
}

static enum role_kind kind_of_other(const struct perf_event_attr *attr)
{
	if (attr->type != PERF_TYPE_SOFTWARE || !(attr->sample_type & PERF_SAMPLE_ADDR))
		return ROLE_OTHER;
	if (attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ)
		return ROLE_MAJOR_FAULT;
	return attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ? ROLE_MINOR_FAULT : ROLE_OTHER;
}

struct error *event_role_init(struct event_role *role, const struct recorded_event *event,
			      const struct session *session)
{
	const struct known_event *known = find_known(event, session->live);

	*role = (struct event_role){ .kind = known ? known->kind : kind_of_other(&event->attr),
				     .arch = session->arch,
				     .tracepoint = event->tracepoint };
	if (!known || !role->tracepoint)
		return NULL;
	role->number = tracepoint_find_field(role->tracepoint, "id");
	role->value = tracepoint_find_field(role->tracepoint, known->value_field);
	if (!role->value || (event_role_is_call(role) && !role->number))
		return error_create("the format of %s lacks the usual fields",
				    tracepoint_name(role->tracepoint));
	return NULL;
}

static bool read_from_program(const struct event_role *role, struct bytes raw,
			      struct call_sample *sample)
{
	struct cursor body = cursor_over(raw.data, raw.size, false);
	const u8 *record = cursor_take(&body, sizeof(sample->record));

	if (!record)
		return false;
	memcpy(&sample->record, record, sizeof(sample->record));
	sample->abi = arch_abi(role->arch, sample->record.flags & CALL_IS_COMPAT);
	sample->entry_pieces.size = sample->record.entry_pieces_size;
	sample->entry_pieces.data = cursor_take(&body, sample->entry_pieces.size);
	sample->exit_pieces = (struct bytes){ body.position, cursor_remaining(&body) };
	return !body.overrun;
}

static bool read_from_tracepoint(const struct event_role *role, struct bytes raw, bool is_32_bit,
				 struct call_sample *sample)
{
	struct field_value number = tracepoint_read_field(role->tracepoint, role->number, raw);
	struct field_value values = tracepoint_read_field(role->tracepoint, role->value, raw);
	struct call_record *record = &sample->record;

	sample->is_plain = true;
	sample->abi = arch_abi(role->arch, is_32_bit);
	record->number = field_value_element(&number, 0);
	if (role->kind == ROLE_EXIT) {
		record->flags = CALL_HAS_EXIT;
		record->result = field_value_element(&values, 0);
		if (is_32_bit && syscall_error((s32)record->result))
			record->result = (s32)record->result;
		return field_value_length(&values);
	}
	record->flags = CALL_HAS_ENTRY;
	record->entry_time = sample->sighting->sample.time;
	for (size_t i = 0; i < SYSCALL_REGISTERS; i++)
		record->registers[i] =
			field_value_element(&values, i) & (is_32_bit ? UINT32_MAX : UINT64_MAX);
	return field_value_length(&values) >= SYSCALL_REGISTERS;
}

struct error *event_role_read_call(const struct event_role *role, const struct sighting *sighting,
				   bool is_32_bit, struct call_sample *sample)
{
	struct bytes raw = sighting->sample.raw;

	*sample = (struct call_sample){ .sighting = sighting };
	if (role->tracepoint ? read_from_tracepoint(role, raw, is_32_bit, sample) :
			       read_from_program(role, raw, sample))
		return NULL;
	return record_damage(&sighting->item->record, "a system call's data is missing or short");
}

u64 event_role_read_run_time(const struct event_role *role, const struct sighting *sighting)
{
	struct field_value time =
		tracepoint_read_field(role->tracepoint, role->value, sighting->sample.raw);

	return field_value_element(&time, 0);
}
