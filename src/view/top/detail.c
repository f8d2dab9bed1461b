// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/top/detail.h"

#include "analysis/annotate/functions.h"
#include "view/annotate/listing.h"

void top_detail_format(const struct top_view *view, const struct profile_table *table,
		       struct text *out)
{
	const struct profile *profile = &view->live->profile;
	AUTO_VECTOR struct sampled_functions functions = { 0 };
	// Its module may be gone by the next page, so nothing is kept until then.
	CLEANUP(annotator_deinit)
	struct annotator annotator = { .settings = &view->annotation->settings };

	text_append_string(out, "Showing ");
	text_append_name(out, table->leader->name, 0);
	text_append_string(out, " for ");
	text_append_name(out, view->annotated, 0);
	text_printf(out, " (instructions with at least %g%%)\n", view->least_heat);
	sampled_functions_list(&functions, profile, table,
			       &(struct function_choice){ .name = view->annotated });
	if (!functions.count) {
		text_append_string(out, "It has no samples.\n");
		return;
	}
	CLEANUP(annotation_deinit) struct annotation annotation;
	struct error *error = annotation_init(&annotation, &annotator, profile, table,
					      &functions.items->function);
	const struct listing_style listing = { .is_coloured = view->style->is_coloured,
					       .least_heat = view->least_heat };
	const char *complaint = error ? error->message : annotation.warning;

	if (complaint) {
		text_append_name(out, complaint, 0);
		text_append_char(out, '\n');
	}
	if (!error)
		listing_format(&annotation, &view->annotation->style, &listing, out);
	error_destroy(error);
}
