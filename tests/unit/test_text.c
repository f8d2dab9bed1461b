// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "unit.h"
#include "view/report/percent.h"

static void numbers_come_out_as_printf_has_them(void **state)
{
	u64 seed = 1;

	for (int round = 0; round < 20000; round++) {
		u64 value = random_next(&seed) >> random_below(&seed, 64);
		int width = (int)random_below(&seed, 81) - 40, digits = width < 0 ? -width : width;
		AUTO_TEXT ours = { 0 };
		AUTO_TEXT expected = { 0 };

		text_append_unsigned(&ours, value, width);
		text_append_signed(&ours, (s64)-value, width);
		text_append_hex(&ours, value, width);
		text_append_decimal_digits(&ours, value, digits);
		text_append_hex_digits(&ours, value, digits);
		text_printf(&expected,
			    "%*" PRIu64 "%*" PRId64 "%*" PRIx64 "%0*" PRIu64 "%0*" PRIx64, width,
			    value, width, (s64)-value, width, value, digits, value, digits, value);
		assert_string_equal(text_string(&ours), text_string(&expected));
	}
}

static void percentages_round_as_printf_does_even_at_ties(void **state)
{
	for (int part = 0; part <= 80000; part++) {
		double percent = 100.0 * part / 80000;
		AUTO_TEXT ours = { 0 };
		AUTO_TEXT expected = { 0 };

		percent_format(percent, part % 8, false, &ours);
		text_printf(&expected, "%*.2f%%", part % 8, percent);
		assert_string_equal(text_string(&ours), text_string(&expected));
	}
}

static void names_stay_text_and_align_by_terminal_columns(void **state)
{
	AUTO_TEXT out = { 0 };

	text_append_name(&out, "a\n\033[2J\xff\xc2\x9b", 0);
	assert_string_equal(text_string(&out), "a\\x0a\\x1b[2J\\xff\\xc2\\x9b");
	out.size = 0;
	text_append_name(&out, "日本", 6);
	text_append_name(&out, "é", -3);
	text_append_name_cut(&out, "日本語", -5);
	assert_string_equal(text_string(&out), "  日本é  日本 ");
	assert_int_equal(text_name_width("日\t"), 6);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_come_out_as_printf_has_them),
		cmocka_unit_test(percentages_round_as_printf_does_even_at_ties),
		cmocka_unit_test(names_stay_text_and_align_by_terminal_columns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
