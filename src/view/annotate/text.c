// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/annotate/text.h"

#define FLUSH_SIZE 65536

// The functions of one module that failed for one reason.
struct failure {
	struct function hottest;
	size_t count;
	struct error *cause;
};

struct printer {
	const struct annotate_text_request *request;
	struct annotator annotator;
	struct interner failure_keys;
	VECTOR(struct failure) failures;
	size_t shown_count;
};

static void note_failure(struct printer *printer, const struct function *function,
			 struct error *cause)
{
	AUTO_FREE char *key = xasprintf("%u %s", function->module->index, cause->message);
	u32 number = interner_add(&printer->failure_keys, key, strlen(key));

	if (number == printer->failures.count)
		vector_push(&printer->failures, (struct failure){ *function, 0, cause });
	else
		error_destroy(cause);
	printer->failures.items[number].count++;
}

static struct error *show_table(struct printer *printer, const struct profile_table *table,
				struct output *output)
{
	const struct annotate_text_request *request = printer->request;
	AUTO_VECTOR struct sampled_functions functions = { 0 };

	sampled_functions_list(&functions, request->profile, table, &request->functions);
	vector_for_each(sampled, &functions) {
		CLEANUP(annotation_deinit) struct annotation annotation;
		struct error *error = annotation_init(&annotation, &printer->annotator,
						      request->profile, table, &sampled->function);

		if (error) {
			note_failure(printer, &sampled->function, error);
			continue;
		}
		listing_format(&annotation, &request->options->style, &request->listing,
			       &output->text);
		printer->shown_count++;
		if (output->text.size >= FLUSH_SIZE || printer->shown_count == 1)
			TRY(output_flush(output));
	}
	return NULL;
}

static struct error *describe(const struct failure *failure)
{
	AUTO_TEXT functions = { 0 };

	function_append_name(&failure->hottest, &functions);
	if (failure->count > 1)
		text_printf(&functions, " and %zu more", failure->count - 1);
	return error_create("cannot annotate %s in %s: %s", text_string(&functions),
			    failure->hottest.module->name, failure->cause->message);
}

// If nothing was shown, the first failure is the command's.
static struct error *report_failures(const struct printer *printer)
{
	const struct annotate_text_request *request = printer->request;
	struct error *first = NULL;

	vector_for_each(failure, &printer->failures) {
		struct error *error = request->skips_missing ? NULL : describe(failure);

		if (!printer->shown_count && !first) {
			first = error;
			continue;
		}
		if (error && !request->profile->session->quiet)
			warning_report("%s", error->message);
		error_destroy(error);
	}
	return first;
}

static struct error *show_all(struct printer *printer, struct output *output)
{
	const struct profile *profile = printer->request->profile;

	vector_for_each(table, &profile->tables)
		TRY(show_table(printer, table, output));
	TRY(output_finish(output));
	if (!profile->session->quiet)
		vector_for_each(warning, &printer->annotator.warnings.keys)
			warning_report("%s", (const char *)warning->data);
	return report_failures(printer);
}

struct error *annotate_text_show(const struct annotate_text_request *request, struct output *output)
{
	struct printer printer = { .request = request,
				   .annotator.settings = &request->options->settings };
	struct error *error = show_all(&printer, output);

	vector_for_each(failure, &printer.failures)
		error_destroy(failure->cause);
	vector_deinit(&printer.failures);
	interner_deinit(&printer.failure_keys);
	annotator_deinit(&printer.annotator);
	return error;
}
