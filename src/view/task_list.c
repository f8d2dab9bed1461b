// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/task_list.h"

#include "analysis/task_tree.h"
#include "pipeline/pipeline.h"
#include "view/record_format.h"

#define FLUSH_SIZE (64 << 10)

struct mapping_lines {
	struct text *out;
	ptrdiff_t indent;
};

static void format_mapping(void *context, const struct mapping *mapping)
{
	const struct mapping_lines *lines = context;
	struct text *out = lines->out;

	text_append_repeated(out, ' ', lines->indent);
	text_printf(out, "  %" PRIx64 "-%" PRIx64 " ", mapping->start, mapping->end);
	permissions_format(mapping->protection, mapping->flags, out);
	text_printf(out, " %08" PRIx64 " %" PRIu64 " ", mapping->file_offset, mapping->inode);
	text_append_name(out, mapping->module->identity.path, 0);
	text_append_char(out, '\n');
}

static void format_row(const struct task_tree_row *row, bool with_mappings, struct text *out)
{
	const struct thread *thread = row->thread;
	size_t start = out->size;

	text_printf(out, "  %8d %8d %8d |", thread->pid, thread->tid, thread->parent_tid);
	text_append_repeated(out, ' ', (ptrdiff_t)row->depth);
	struct mapping_lines lines = { out, (ptrdiff_t)(out->size - start) };

	text_append_name(out, thread->comm, 0);
	text_append_char(out, '\n');
	if (with_mappings)
		address_space_visit(thread->process->space, format_mapping, &lines);
}

static bool drop_item(void *context, struct item *item)
{
	return false;
}

struct error *task_list_show(struct session *session, bool with_mappings, struct output *output)
{
	struct consumer consumer = {
		.wants_plain_samples = true,
		.progress_label = "Reading tasks",
		.sequence = drop_item,
	};

	session->machine.tasks.keeps_exited = true;
	// The idle task is always there, though no record describes it.
	task_table_thread(&session->machine.tasks, 0, 0);
	TRY(pipeline_run(session, &consumer));
	AUTO_VECTOR struct task_tree tree = task_tree_build(&session->machine.tasks);

	text_append_string(&output->text, "#      pid      tid     ppid  comm\n");
	vector_for_each(row, &tree) {
		format_row(row, with_mappings, &output->text);
		if (output->text.size >= FLUSH_SIZE)
			TRY(output_flush(output));
	}
	return NULL;
}
