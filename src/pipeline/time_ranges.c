// SPDX-License-Identifier: GPL-2.0-or-later
#include "pipeline/time_ranges.h"

#include <ctype.h>

#include "base/parse.h"

// Exact, where a double would lose nanoseconds. Leaves `*time` alone if there are no digits.
static bool take_seconds(const char **string, u64 *time)
{
	const char *next = *string;
	u64 nanoseconds = 0, place = NSEC_PER_SEC;

	for (; isdigit((u8)*next); next++) {
		if (nanoseconds > (UINT64_MAX - 10 * NSEC_PER_SEC) / 10)
			return false;
		nanoseconds = nanoseconds * 10 + (*next - '0') * NSEC_PER_SEC;
	}
	if (*next == '.') {
		for (next++; isdigit((u8)*next) && place > 1; next++)
			nanoseconds += (*next - '0') * (place /= 10);
	}
	if (nanoseconds)
		*time = nanoseconds;
	*string = next;
	return true;
}

static bool parse_seconds(const char *word, struct time_range *range)
{
	*range = (struct time_range){ 0, UINT64_MAX };
	if (!take_seconds(&word, &range->first))
		return false;
	if (*word == ',') {
		word++;
		if (!take_seconds(&word, &range->last))
			return false;
	}
	return !*word && range->first <= range->last;
}

static bool take_share(const char **string, double *share)
{
	char *end;

	*share = strtod(*string, &end) / 100;
	if (end == *string || *end != '%')
		return false;
	*string = end + 1;
	return *share >= 0 && *share <= 1;
}

static bool parse_share(const char *word, struct time_range whole, struct time_range *range)
{
	double from, to, length = (double)(whole.last - whole.first);
	u64 slice = 1;

	if (!take_share(&word, &to))
		return false;
	if (*word == '-') {
		from = to;
		word++;
		if (!take_share(&word, &to) || *word)
			return false;
	} else {
		if (*word && (*word != '/' || !parse_u64(word + 1, &slice) || !slice))
			return false;
		from = to * (double)(slice - 1);
		to *= (double)slice;
	}
	if (from >= to || to > 1 + 1e-9)
		return false;
	range->first = whole.first + (u64)(from * length + 0.5);
	// Neighbouring slices share no instant.
	range->last = to >= 1 - 1e-9 ? whole.last : whole.first + (u64)(to * length + 0.5) - 1;
	return true;
}

struct error *time_ranges_parse(struct time_ranges *ranges, const char *string,
				struct time_range whole, bool from_start)
{
	bool is_relative = strchr(string, '%');
	AUTO_STRING_LIST words = { 0 };

	if ((is_relative || from_start) &&
	    (!whole.last || whole.last < whole.first || whole.last - whole.first > INT64_MAX))
		return error_create(
			"the recording does not say when its first and last samples were\n"
			"Give the times in seconds, as 'perch script' shows them.");
	string_list_split(&words, string, is_relative ? ", " : " ");
	vector_for_each(word, &words) {
		struct time_range range;

		if (is_relative ? !parse_share(*word, whole, &range) :
				  !parse_seconds(*word, &range))
			return error_create(
				"'%s' is not a range of time\n"
				"Write it as 12.5,13.25 (seconds), 10%%/2 (the second tenth) or 0%%-10%%.",
				*word);
		if (from_start && !is_relative) {
			range.first += MIN(whole.first, UINT64_MAX - range.first);
			range.last += MIN(whole.first, UINT64_MAX - range.last);
		}
		vector_push(ranges, range);
	}
	return NULL;
}
