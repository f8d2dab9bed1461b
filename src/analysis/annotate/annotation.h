// SPDX-License-Identifier: GPL-2.0-or-later
// One function's instructions, with their samples, their targets and the source that they are from.
#pragma once

#include "analysis/profile/profile.h"
#include "binary/disassembly/disassembly.h"
#include "binary/disassembly/referent.h"
#include "binary/source_files.h"

struct annotation_settings {
	struct disassembly_settings disassembly;
	// Goes before the absolute path of a source file, in place of its first directories.
	const char *prefix;
	u32 stripped_directories;
	// Inlined code counts as the line of the function itself that calls it.
	bool hides_inlined;
	// Debug information is not read at all.
	bool omits_source;
};

// What is kept from one function to the next. Set `settings` and zero the rest. It must outlive its
// annotations, and is for one thread at a time.
struct annotator {
	const struct annotation_settings *settings;
	struct code_reader code_reader;
	struct referent_namer namer;
	struct source_files sources;
	// A sentence for each source file that may not be the one that was compiled.
	struct interner warnings;
};

enum line_kind {
	LINE_INSTRUCTION,
	// The line of source that the next instructions are from.
	LINE_SOURCE,
	// From here on, the source is that of another function, call of it, or file.
	LINE_SCOPE,
	// Code that is left out of a huge function, because it is far from any sample.
	LINE_GAP,
};

struct annotated_line {
	enum line_kind kind;
	// Its source file may have changed since it was compiled.
	bool is_doubtful;
	// For a line of another kind, the next instruction; NULL for a gap at the end.
	const struct instruction *instruction;
	struct source_frames source;
	union {
		struct {
			// One for each event of the table; NULL if it has no samples.
			struct weight *weights;
			// NULL if it refers to nothing that is known.
			const struct referent *referent;
			// The number plus one of the line that it jumps to, or zero.
			u32 destination;
			u32 incoming_jumps;
		};
		// No data if the file cannot be read.
		struct bytes text;
		u64 gap_size;
	};
};

struct annotation {
	const struct profile *profile;
	const struct profile_table *table;
	struct code code;
	struct disassembly disassembly;
	VECTOR(struct annotated_line) lines;
	// The function's own, for each event of the table.
	struct weight *totals;
	// One of the annotator's warnings that concerns this function, or NULL.
	const char *warning;
	struct arena storage;
};

// What a percentage is of.
struct percent_type {
	// All the samples, rather than the function's.
	bool is_global;
	// Their number, rather than their period.
	bool counts_hits;
};

void annotator_deinit(struct annotator *annotator);
// No data if it cannot be read.
struct bytes annotator_source_line(struct annotator *annotator, const struct source_frame *frame);

// The profile must count addresses. The annotation needs annotation_deinit() even if this fails.
struct error *annotation_init(struct annotation *annotation, struct annotator *annotator,
			      const struct profile *profile, const struct profile_table *table,
			      const struct function *function) MUST_CHECK;
void annotation_deinit(struct annotation *annotation);

// The line of the instruction that has a byte at `address`, or NULL.
struct annotated_line *annotation_find_line(const struct annotation *annotation, u64 address);
// `weights` has one for each event of the table, or is NULL.
double annotation_percent(const struct annotation *annotation, const struct weight *weights,
			  u32 member, struct percent_type type);
// The largest for any of the events.
double annotation_heat(const struct annotation *annotation, const struct weight *weights,
		       struct percent_type type);

static inline const struct weight *line_weights(const struct annotated_line *line)
{
	return line->kind == LINE_INSTRUCTION ? line->weights : NULL;
}
