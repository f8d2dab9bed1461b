// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit/jit_entry.h"

#include <stdio.h>

#include "base/parse.h"
#include "binary/cache/layout.h"

char *jit_map_path(s32 pid)
{
	return xasprintf("/tmp/perf-%d.map", pid);
}

struct build_id jit_entry_id(u64 recording_fingerprint, s32 pid, u64 born_at)
{
	AUTO_FREE char *path = jit_map_path(pid);
	AUTO_FREE char *dated = xasprintf("%s@%" PRIu64, path, born_at);

	return cache_stand_in_id(recording_fingerprint,
				 born_at == JIT_FIRST_PROCESS ? path : dated);
}

void jit_notes_format(const struct jit_notes *notes, struct text *out)
{
	text_printf(out, "started %" PRId64 "\n", notes->started_at);
	vector_for_each(reading, &notes->clock)
		text_printf(out, "clock %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", reading->monotonic,
			    reading->counter, reading->sample_time);
}

void jit_notes_parse(struct jit_notes *notes, const char *text)
{
	AUTO_STRING_LIST lines = { 0 };

	string_list_split(&lines, text, "\n");
	vector_for_each(line, &lines) {
		struct clock_reading reading;

		sscanf(*line, "started %" SCNd64, &notes->started_at);
		if (sscanf(*line, "clock %" SCNu64 " %" SCNu64 " %" SCNu64, &reading.monotonic,
			   &reading.counter, &reading.sample_time) == 3)
			vector_push(&notes->clock, reading);
	}
}
