// SPDX-License-Identifier: GPL-2.0-or-later
// Stands between the rings and the file for events whose samples are not written as the kernel
// gives them. It follows tasks and mappings as a reader would, unwinds stack copies, and
// makes off-CPU samples. For one thread at a time.
#pragma once

#include "base/text.h"
#include "kernel/event/event.h"
#include "kernel/target.h"
#include "perfdata/event.h"

// `events` are open. NULL if none of them needs rewriting.
struct rewriter *rewriter_create(const struct event_list *events, const struct target *target);
// Takes NULL too.
void rewriter_destroy(struct rewriter *rewriter);

// Changes `described`, a file's table of `events`, to fit the rewritten samples.
void rewriter_describe_events(const struct event_list *events, struct event_table *described);

// Must see every record. Returns false for one that is to be written as it is.
bool rewriter_take(struct rewriter *rewriter, const struct perf_event_header *record);

// These return the rewritten records that are ready, valid until either is next called.
// After each pass over the rings, even an empty one. Samples come out at most one round late,
// which the rule for RECORD_FINISHED_ROUND allows.
struct bytes rewriter_end_round(struct rewriter *rewriter);
// Before a file is finished: leaves nothing held.
struct bytes rewriter_settle(struct rewriter *rewriter);

// The next two take NULL too.
// The events have just been enabled, or disabled.
void rewriter_note_enabled(struct rewriter *rewriter, bool is_enabled);
// The longest that the next pass over the rings should wait, in milliseconds.
int rewriter_patience(const struct rewriter *rewriter);

// Warns if many off-CPU stacks were missing or approximate.
void rewriter_warn(const struct rewriter *rewriter);
