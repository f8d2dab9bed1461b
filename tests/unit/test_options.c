// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/parse.h"
#include "base/terminal/options.h"
#include "unit.h"

struct inner {
	u32 jobs;
};

struct settings {
	bool all;
	bool graph;
	bool no_inherit;
	enum choice children;
	int verbosity;
	u64 frequency;
	const char *field;
	const char *fields;
	const char *style;
	struct inner inner;
};

#define OPTION_SETTINGS struct inner
static const struct option_spec inner_table[] = {
	OPT_U32(0, "jobs", jobs, "n", "threads"),
	OPT_END,
};
#undef OPTION_SETTINGS

#define OPTION_SETTINGS struct settings
static const struct option_spec table[] = {
	OPT_FLAG('a', "all-cpus", all, "everywhere"),
	OPT_FLAG('g', NULL, graph, "stacks"),
	OPT_FLAG('i', "no-inherit", no_inherit, "not children"),
	OPT_CHOICE(0, "children", children, "callers too"),
	OPT_COUNT('v', "verbose", verbosity, "say more"),
	OPT_U64('F', "freq", frequency, "hertz", "how often"),
	OPT_STRING(0, "fields", fields, "list", "several"),
	OPT_STRING(0, "field", field, "name", "one"),
	OPT_STRING('s', "style", style, "name", "how", .value = VALUE_IF_PRESENT),
	OPT_INCLUDE(inner, inner_table),
	OPT_REFUSED('T', "tui", "there is none"),
	OPT_END,
};

struct parsed {
	struct settings settings;
	struct string_list storage;
	char *words[16];
	struct arguments operands;
	enum options_request request;
};

static struct error *parse(struct parsed *parsed, const char *line, bool stop_at_operand)
{
	string_list_deinit(&parsed->storage);
	*parsed = (struct parsed){ .operands.words = parsed->words };
	string_list_split(&parsed->storage, line, " ");
	vector_for_each(word, &parsed->storage)
		parsed->words[parsed->operands.count++] = *word;
	return options_parse(table, &parsed->settings, stop_at_operand, &parsed->operands,
			     &parsed->request);
}

static void takes_the_forms_that_perf_takes(void **state)
{
	struct parsed parsed = { 0 };
	const struct settings *got = &parsed.settings;

	assert_no_error(parse(&parsed, "-agF99 -vv --verb --jo=3 --field x --no-child", false));
	assert_true(got->all && got->graph);
	assert_int_equal(got->frequency, 99);
	assert_int_equal(got->verbosity, 3);
	assert_int_equal(got->inner.jobs, 3);
	assert_string_equal(got->field, "x");
	assert_int_equal(got->children, CHOICE_NO);

	assert_no_error(parse(&parsed, "-i --inherit -a --no-all -s -g", false));
	assert_false(got->no_inherit || got->all);
	assert_string_equal(got->style, "");
	assert_no_error(parse(&parsed, "-s flat", false));
	assert_string_equal(got->style, "flat");
	string_list_deinit(&parsed.storage);
}

static void leaves_a_workloads_options_alone(void **state)
{
	struct parsed parsed = { 0 };

	assert_no_error(parse(&parsed, "-g ls -a --help", true));
	assert_false(parsed.settings.all);
	assert_int_equal(parsed.operands.count, 3);
	assert_no_error(parse(&parsed, "one -a -- -g", false));
	assert_true(parsed.settings.all && !parsed.settings.graph);
	assert_string_equal(parsed.words[1], "-g");
	assert_null(parsed.words[2]);
	string_list_deinit(&parsed.storage);
}

static void errors_name_the_option_and_the_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "--fie x", "ambiguous: it could be --fields or --field" },
		{ "--childern", "Did you mean '--children'?" },
		{ "--no-inhert", "Did you mean '--no-inherit'?" },
		{ "-style", "Did you mean '--style'?" },
		{ "-ax", "unknown option '-x'" },
		{ "-F", "-F/--freq: requires a value" },
		{ "-F 9x", "not '9x'" },
		{ "-F -1", "not '-1'" },
		{ "--jobs 4294967296", "from 0 to 4294967295" },
		{ "--all-cpus=1", "takes no value" },
		{ "--tui", "-T/--tui: not supported: there is none" },
	};
	struct parsed parsed = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_error_contains(parse(&parsed, cases[i][0], false), cases[i][1]);
	string_list_deinit(&parsed.storage);
}

static void any_words_give_settings_or_an_error(void **state)
{
	static const char *const pieces[] = { "-", "--", "no-",	  "=", " ",    " ", "a",
					      "F", "s",	 "field", "9", "jobs", "h", "\xff" };
	struct parsed parsed = { 0 };
	u64 seed = 1;

	for (int round = 0; round < 20000; round++) {
		AUTO_TEXT line = { 0 };

		for (int i = 0; i < 12; i++)
			text_append_string(&line, pieces[random_below(&seed, ARRAY_SIZE(pieces))]);
		error_destroy(parse(&parsed, text_string(&line), round % 2));
		assert_in_range(parsed.operands.count, 0, parsed.storage.count);
		assert_null(parsed.words[parsed.operands.count]);
	}
	string_list_deinit(&parsed.storage);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes_the_forms_that_perf_takes),
		cmocka_unit_test(leaves_a_workloads_options_alone),
		cmocka_unit_test(errors_name_the_option_and_the_cause),
		cmocka_unit_test(any_words_give_settings_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
