// SPDX-License-Identifier: GPL-2.0-or-later
// The records that are not samples, as text.
#pragma once

#include "base/text.h"
#include "perfdata/sample.h"

// As in "MMAP2"; "UNKNOWN" for a type that has no name.
const char *record_type_name(u32 type);
// Appends "PERF_RECORD_", the type's name and the contents, with a final newline.
// Any thread may call it.
struct error *record_format(const struct record *record, struct text *out) MUST_CHECK;
// As record_format(), for the recorder's own types, and from just after the name.
struct error *tool_record_format(const struct record *record, struct text *out) MUST_CHECK;

// As in "r-xp".
void permissions_format(u32 protection, u32 flags, struct text *out);
void numbered_address_format(size_t number, u64 address, struct text *out);
// A heading, then a numbered line for each address or context marker.
void callchain_format_addresses(struct words callchain, struct text *out);
