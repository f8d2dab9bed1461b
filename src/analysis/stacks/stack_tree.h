// SPDX-License-Identifier: GPL-2.0-or-later
// The stacks of a profile, or of two that are compared, as one tree of named frames: what flame
// graphs draw and what exports list. Its numbering is the same on every run.
#pragma once

#include "analysis/profile/profile.h"

enum label_kind {
	// No frames, but a thread's name, and the mark under stacks that lack their outer frames.
	LABEL_THREAD,
	LABEL_CUT,
	LABEL_USER,
	LABEL_INLINED,
	LABEL_JIT,
	LABEL_KERNEL,
	// Code without a symbol.
	LABEL_UNNAMED,
	LABEL_KINDS,
};

// What a node stands for. Its strings belong to a profile or to the tree.
struct stack_label {
	enum label_kind kind;
	const char *name;
	// Empty if it has none.
	const char *module_name;
	// NULL for what is no frame.
	const struct place *place;
};

// Nodes are in preorder, with siblings in the order of their labels.
struct stack_node {
	// NO_NODE at the top.
	u32 parent;
	u32 label;
	// How many nodes are above it.
	u32 depth;
};

// A thread under one of its names.
struct stack_thread {
	const char *comm;
	s32 pid;
	s32 tid;
};

// The samples of one thread and one series that have one stack.
struct stack_count {
	u32 node;
	u32 thread;
	u32 series;
	struct weight weight;
};

// The part of a count that falls in one slice of time.
struct stack_moment {
	u32 count;
	u32 slice;
	struct weight weight;
};

// One event of one profile.
struct stack_series {
	const struct recorded_event *event;
	// TIME_ON_CPU for the clock, TIME_OFF_CPU for the waits, and otherwise TIME_ANY.
	enum time_kind kind;
	bool is_base;
	struct weight total;
};

// Each list is in ascending order of its items' members; labels go by name.
struct stack_tree {
	const struct profile *profile;
	const struct profile *base;
	VECTOR(struct stack_label) labels;
	VECTOR(struct stack_node) nodes;
	VECTOR(struct stack_thread) threads;
	// The profile's events by their indexes, then those of the base.
	VECTOR(struct stack_series) series;
	VECTOR(struct stack_count) counts;
	// Empty unless the profile has a timeline.
	VECTOR(struct stack_moment) moments;
	struct interner strings;
};

struct stack_tree_settings {
	// Each stack starts with the name of its thread.
	bool has_thread_names;
	// One that lacks its outer frames has a LABEL_CUT in their place.
	bool marks_cuts;
	// A profile to compare with, or NULL. Functions then match across rebuilt binaries.
	const struct profile *base;
};

// Settings that give a profile all that a tree reads. With FACT_OFFSET added to them, each
// address has a label of its own.
struct profile_settings stack_tree_profile_settings(void);
// Completes them for a recording, and fails if that cannot give the `wanted` kind of time.
struct error *stack_tree_settle_time(struct profile_settings *settings,
				     const struct session *session, enum time_kind wanted)
	MUST_CHECK;

// The profiles must outlive the tree.
void stack_tree_init(struct stack_tree *tree, const struct profile *profile,
		     const struct stack_tree_settings *settings);
void stack_tree_deinit(struct stack_tree *tree);

static inline const struct stack_label *stack_tree_label(const struct stack_tree *tree, u32 node)
{
	return &tree->labels.items[tree->nodes.items[node].label];
}
