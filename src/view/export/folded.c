// SPDX-License-Identifier: GPL-2.0-or-later
// A line for each stack: "thread;outermost;...;innermost PERIOD".
#include "view/export/stacks.h"

#define WRITE_SIZE (256 << 10)

// The format has no way to quote its separator.
static void append_frame(struct text *path, const struct stack_label *label)
{
	size_t start = path->size;

	text_append_name(path, label->name, 0);
	for (size_t i = start; i < path->size; i++) {
		if (path->data[i] == ';')
			path->data[i] = ':';
	}
	text_append_char(path, ';');
}

static struct error *write_lines(struct export *export, const struct stack_tree *tree,
				 const struct node_weights *weights)
{
	AUTO_TEXT path = { 0 }, out = { 0 };
	// For each depth of the path, where its frame starts.
	AUTO_VECTOR struct u64_list starts = { 0 };

	vector_push(&starts, 0);
	for (u32 node = 0; node < tree->nodes.count; node++) {
		if (!weights[node].total.samples)
			continue;
		starts.count = tree->nodes.items[node].depth + 1;
		path.size = *vector_last(&starts);
		append_frame(&path, stack_tree_label(tree, node));
		vector_push(&starts, path.size);
		if (!weights[node].self.samples)
			continue;
		text_append(&out, path.data, path.size - 1);
		text_printf(&out, " %" PRIu64 "\n", weights[node].self.period);
		export->sample_count += weights[node].self.samples;
		if (out.size >= WRITE_SIZE)
			TRY(staged_file_write(&export->file, &out));
	}
	return staged_file_write(&export->file, &out);
}

struct error *export_folded(struct export *export)
{
	CLEANUP(export_stacks_deinit)
	struct export_stacks stacks = { .settings = stack_tree_profile_settings() };

	stacks.settings.inlines = export->inlines;
	TRY(export_stacks_read(&stacks, export, true));
	if (stacks.measures.count > 1 && !export_chooses_measure(export))
		warning_report("folded stacks hold one event, so only %s was written.\n"
			       "Choose with --event or --profile.",
			       stack_measure_name(stacks.chosen));
	AUTO_FREE struct node_weights *weights = stack_measure_weigh(stacks.chosen, &stacks.tree);

	return write_lines(export, &stacks.tree, weights);
}
