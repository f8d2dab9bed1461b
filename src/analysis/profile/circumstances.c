// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/profile/circumstances.h"

#include "model/kernel_namer.h"

#define MOST_RECENT_PAYLOADS 16384

static void forget_recent(struct circumstance_table *table)
{
	interner_deinit(&table->recent);
	vector_deinit(&table->recent_numbers);
}

void circumstance_table_deinit(struct circumstance_table *table)
{
	forget_recent(table);
	interner_deinit(&table->known);
	text_deinit(&table->key);
	text_deinit(&table->scratch);
}

s32 session_socket_of(const struct session *session, s32 cpu)
{
	const struct recording_info *info = &session->recording->info;

	return cpu >= 0 && (size_t)cpu < info->cpus.count ? info->cpus.items[cpu].socket : -1;
}

void circumstances_of_sample(const struct circumstance_table *table, const struct item *item,
			     const struct sample *sample, struct circumstances *circumstances)
{
	u32 facts = table->settings->facts[PLACE_SAMPLED];

#define IF_WANTED(fact, value) (facts & (fact) ? (value) : 0)
	*circumstances = (struct circumstances){
		.owner = item->event->index,
		.comm = facts & FACT_COMM ? item->task->comm : NULL,
		.tid = IF_WANTED(FACT_TID, item->task->tid),
		.cgroup_namespace.device =
			IF_WANTED(FACT_NAMESPACE, item->task->cgroup_namespace.device),
		.cgroup_namespace.inode =
			IF_WANTED(FACT_NAMESPACE, item->task->cgroup_namespace.inode),
		.cpu = IF_WANTED(FACT_CPU, sample->cpu),
		.socket = IF_WANTED(FACT_SOCKET, session_socket_of(table->session, sample->cpu)),
		.time = IF_WANTED(FACT_TIME,
				  sample->time - sample->time % table->settings->time_quantum),
		.cgroup = IF_WANTED(FACT_CGROUP, sample->cgroup),
		.weight = IF_WANTED(FACT_WEIGHT, sample->weight),
		.instruction_latency = IF_WANTED(FACT_LATENCY, sample->instruction_latency),
		.pipeline_stage_cycles =
			IF_WANTED(FACT_STAGE_CYCLES, sample->pipeline_stage_cycles),
		.transaction = IF_WANTED(FACT_TRANSACTION, sample->transaction),
		.code_page_size = IF_WANTED(FACT_PAGE_SIZE, sample->code_page_size),
		.address = IF_WANTED(FACT_ADDRESS, sample->ip),
	};
}

void circumstances_add_branch(const struct circumstance_table *table,
			      struct perf_branch_entry branch, struct circumstances *circumstances)
{
	u32 facts = table->settings->facts[PLACE_SAMPLED];
	u16 prediction = branch.mispred	  ? BRANCH_MISPREDICTED :
			 branch.predicted ? BRANCH_PREDICTED :
					    0;

	circumstances->branch_cycles = IF_WANTED(FACT_BRANCH_CYCLES, branch.cycles);
	circumstances->branch_flags =
		IF_WANTED(FACT_MISPREDICTED, prediction) |
		IF_WANTED(FACT_IN_TRANSACTION, branch.in_tx * BRANCH_IN_TRANSACTION) |
		IF_WANTED(FACT_ABORTED, branch.abort * BRANCH_ABORTED);
#undef IF_WANTED
}

// The value in "... name=value ...", or NULL.
static const char *find_printed_value(const char *printed, const char *name)
{
	size_t length = strlen(name);

	for (const char *word = printed; *word; word += strcspn(word, " "), word += *word == ' ') {
		if (!strncmp(word, name, length) && word[length] == '=')
			return word + length + 1;
	}
	return NULL;
}

static void print_field(struct circumstance_table *table, const struct payload_part *part,
			const struct item *item, struct bytes payload, struct text *out)
{
	const struct tracepoint *tracepoint = item->event->tracepoint;
	struct kernel_namer namer = task_kernel_namer(item->task);
	size_t start = out->size;

	tracepoint_format_field(tracepoint, part->field, payload, out);
	// A value with a blank in it could not be told from what follows it in the printed form.
	if (part->is_raw || strchr(text_string(out) + start, ' '))
		return;
	table->scratch.size = 0;
	tracepoint_format(tracepoint, payload, &namer, &table->scratch);
	const char *value = find_printed_value(text_string(&table->scratch),
					       tracepoint_field_name(tracepoint, part->field));

	if (value) {
		out->size = start;
		text_append(out, value, strcspn(value, " "));
	}
}

static void print_part(struct circumstance_table *table, const struct payload_part *part,
		       const struct item *item, struct bytes payload, struct text *out)
{
	const struct tracepoint *tracepoint = item->event->tracepoint;
	struct kernel_namer namer = task_kernel_namer(item->task);

	if (part->event && part->event != item->event)
		return;
	if (!tracepoint)
		text_append_string(out, "N/A");
	else if (part->field != WHOLE_PAYLOAD)
		print_field(table, part, item, payload, out);
	else if (part->is_raw)
		tracepoint_format_raw(tracepoint, payload, out);
	else
		tracepoint_format(tracepoint, payload, &namer, out);
}

u32 circumstance_table_add(struct circumstance_table *table,
			   const struct circumstances *circumstances, const struct item *item,
			   const struct sample *sample)
{
	const struct tracepoint *tracepoint = item->event->tracepoint;
	struct text *key = &table->key;

	if (!table->settings->payload_parts.count)
		return interner_add(&table->known, circumstances, sizeof(*circumstances));
	if (unlikely(table->recent_numbers.count == MOST_RECENT_PAYLOADS))
		forget_recent(table);
	key->size = 0;
	text_append(key, circumstances, sizeof(*circumstances));
	if (tracepoint) {
		size_t common = MIN(tracepoint_common_size(tracepoint), sample->raw.size);

		if (common < sample->raw.size)
			text_append(key, sample->raw.data + common, sample->raw.size - common);
	}
	u32 recent = interner_add(&table->recent, key->data, key->size);

	if (unlikely(recent == table->recent_numbers.count)) {
		key->size = sizeof(*circumstances);
		vector_for_each(part, &table->settings->payload_parts) {
			print_part(table, part, item, sample->raw, key);
			text_append_char(key, '\0');
		}
		vector_push(&table->recent_numbers,
			    interner_add(&table->known, key->data, key->size));
	}
	return table->recent_numbers.items[recent];
}

const char *circumstances_payload_part(const struct circumstances *circumstances, size_t index)
{
	const char *part = circumstances->payload;

	while (index--)
		part += strlen(part) + 1;
	return part;
}
