// SPDX-License-Identifier: GPL-2.0-or-later
// The fields of CTF events. One walk over an event's fields both declares them, for the metadata,
// and encodes them, so the two cannot disagree.
#pragma once

#include "pipeline/pipeline.h"

// A string with its quotes, for the metadata. NULL is empty.
void ctf_append_literal(struct text *out, const char *string);
// Appends the `event` blocks of the metadata.
void ctf_declare_events(const struct event_table *events, bool has_all_records, struct text *out);
// Whether a record other than a sample has an event of its own.
bool ctf_converts_record(u32 type);
// Appends the event's header and fields, in the host's byte order.
struct error *ctf_encode_event(const struct event_table *events, const struct item *item,
			       const struct sample *sample, struct text *out) MUST_CHECK;

// What the metadata declares of an event's header.
struct __attribute__((packed)) ctf_event_header {
	u32 id;
	u64 time;
};
