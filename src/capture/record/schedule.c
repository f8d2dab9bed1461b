// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/schedule.h"

#include <limits.h>

#include "base/parse.h"

static bool add_switch(struct schedule *schedule, const char *word)
{
	u64 milliseconds;

	if (!word || !parse_u64(word, &milliseconds) || milliseconds > INT_MAX)
		return false;
	u64 time = milliseconds * NSEC_PER_MSEC;

	if (schedule->switches.count && time <= *vector_last(&schedule->switches))
		return false;
	vector_push(&schedule->switches, time);
	return true;
}

static bool add_ranges(struct schedule *schedule, const char *value)
{
	AUTO_STRING_LIST ranges = { 0 };

	string_list_split(&ranges, value, ",");
	vector_for_each(range, &ranges) {
		char *end = *range;

		if (!add_switch(schedule, strsep(&end, "-")) || !add_switch(schedule, end))
			return false;
	}
	return ranges.count;
}

struct error *schedule_parse(void *field, const char *value)
{
	struct schedule *schedule = field;

	schedule->switches.count = 0;
	schedule->starts_off = strcmp(value, "0") != 0;
	if (!schedule->starts_off || !strcmp(value, "-1") || add_switch(schedule, value) ||
	    add_ranges(schedule, value))
		return NULL;
	return error_create(
		"'%s' is not a delay: give milliseconds, ascending ranges such as 10-20,30-40, or -1 to wait for --control",
		value);
}

void schedule_deinit(struct schedule *schedule)
{
	vector_deinit(&schedule->switches);
}

u64 schedule_next(const struct schedule *schedule)
{
	return schedule->passed < schedule->switches.count ?
		       schedule->switches.items[schedule->passed] :
		       SCHEDULE_NEVER;
}

bool schedule_advance(struct schedule *schedule)
{
	return ++schedule->passed % 2;
}
