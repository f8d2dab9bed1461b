// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/terminal/suggest.h"

#include <ctype.h>

#include "base/text.h"

#define LONGEST_WORD 127

// Insertions, deletions, substitutions and swaps of neighbours; letter case is free.
static size_t edit_distance(const char *from, size_t from_size, const char *to, size_t to_size)
{
	u8 cost[LONGEST_WORD + 1][LONGEST_WORD + 1];

	for (size_t i = 0; i <= from_size; i++) {
		for (size_t j = 0; j <= to_size; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			int best = cost[i - 1][j - 1] +
				   (tolower((u8)from[i - 1]) != tolower((u8)to[j - 1]));

			best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
			if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[from_size][to_size];
}

void suggestions_offer(struct suggestions *suggestions, const char *word)
{
	size_t typed_size = strlen(suggestions->typed), word_size = strlen(word);

	if (!typed_size || MAX(typed_size, word_size) > LONGEST_WORD)
		return;
	bool is_prefix = !strncmp(word, suggestions->typed, typed_size);
	size_t distance =
		is_prefix ? 1 : edit_distance(suggestions->typed, typed_size, word, word_size);

	if (distance > MIN(1 + typed_size / 5, (size_t)3))
		return;
	if (!suggestions->count || distance < suggestions->distance) {
		suggestions->count = 0;
		suggestions->distance = distance;
	}
	for (size_t i = 0; i < suggestions->count; i++)
		if (!strcmp(suggestions->nearest[i], word))
			return;
	if (distance == suggestions->distance && suggestions->count < SUGGESTIONS_MAX)
		suggestions->nearest[suggestions->count++] = word;
}

struct error *suggestions_hint(const struct suggestions *suggestions, const char *prefix,
			       struct error *error)
{
	AUTO_TEXT list = { 0 };

	if (!suggestions->count)
		return error;
	for (size_t i = 0; i < suggestions->count; i++) {
		if (i)
			text_append_string(&list, i + 1 < suggestions->count ? ", " : " or ");
		text_printf(&list, "'%s%s'", prefix, suggestions->nearest[i]);
	}
	return error_hint(error, "Did you mean %s?", text_string(&list));
}
