// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/report/summary.h"

void summary_format_events(const struct profile *profile, const struct profile_table *table,
			   struct text *out)
{
	const struct recorded_event *leader = table->leader;
	const struct time_choice *time = &profile->settings->time;
	bool is_recorded_group = table->event_count > 1 && leader->group_size > 1;

	if (time->kind == TIME_WALL_CLOCK && leader == time->off_cpu) {
		text_append_name(out, time->clock->name, 0);
		text_append_string(out, " + ");
	}
	if (is_recorded_group) {
		text_append_name(out, leader->group_name ?: "anon group", 0);
		text_append_string(out, " { ");
	}
	for (size_t member = 0; member < table->event_count; member++) {
		text_append_string(out, member ? ", " : "");
		text_append_name(
			out,
			profile->session->recording->events.items[leader->index + member]->name, 0);
	}
	text_append_string(out, is_recorded_group ? " }" : "");
}

void summary_format_samples(const struct profile *profile, const struct profile_table *table,
			    u64 samples, struct text *out)
{
	const char *unit = " KMG";

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	text_printf(out, "Samples: %" PRIu64 "%c of event%s '", samples, *unit,
		    table->event_count > 1 ? "s" : "");
	summary_format_events(profile, table, out);
	text_append_char(out, '\'');
}
