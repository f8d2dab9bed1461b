// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "pipeline/time_ranges.h"
#include "unit.h"

static const struct time_range whole = { 1000, 2000 };

static void assert_range(const char *string, u64 first, u64 last)
{
	AUTO_VECTOR struct time_ranges ranges = { 0 };

	assert_no_error(time_ranges_parse(&ranges, string, whole, false));
	assert_int_equal(vector_last(&ranges)->first, first);
	assert_int_equal(vector_last(&ranges)->last, last);
}

static void seconds_are_exact_and_shares_do_not_overlap(void **state)
{
	assert_range("12345678.000000001,12345678.5", UINT64_C(12345678000000001),
		     UINT64_C(12345678500000000));
	assert_range(",2", 0, 2 * NSEC_PER_SEC);
	assert_range("1,2 3,", 3 * NSEC_PER_SEC, UINT64_MAX);
	assert_range("10%/1", 1000, 1099);
	assert_range("10%/1,10%/2", 1100, 1199);
	assert_range("50%-100%", 1500, 2000);
}

static void any_string_gives_forward_ranges_or_an_error(void **state)
{
	static const char *const pieces[] = { "0", "1", "50", "99999999999", ".", ",",
					      "%", "%", "/",  "-",	     " ", "e" };
	u64 seed = 1;
	size_t accepted = 0;

	for (int round = 0; round < 50000; round++) {
		AUTO_VECTOR struct time_ranges ranges = { 0 };
		AUTO_TEXT string = { 0 };

		for (u64 length = 1 + random_below(&seed, 6); length; length--)
			text_append_string(&string,
					   pieces[random_below(&seed, ARRAY_SIZE(pieces))]);
		error_destroy(time_ranges_parse(&ranges, text_string(&string), whole, false));
		vector_for_each(range, &ranges)
			assert_true(range->first <= range->last || range->first - 1 == range->last);
		accepted += ranges.count;
	}
	assert_true(accepted > 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(seconds_are_exact_and_shares_do_not_overlap),
		cmocka_unit_test(any_string_gives_forward_ranges_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
