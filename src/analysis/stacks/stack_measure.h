// SPDX-License-Identifier: GPL-2.0-or-later
// The ways in which a stack tree can be weighed: by an event, or by the wall clock.
#pragma once

#include "analysis/stacks/stack_tree.h"

struct stack_measure {
	// NULL for the wall clock.
	const struct recorded_event *event;
	// TIME_ANY unless its periods are nanoseconds.
	enum time_kind kind;
	// Those that it adds up, of the profile and of the base.
	struct u32_list series;
};

struct stack_measures {
	VECTOR_OF(struct stack_measure);
};

// Those that have samples and, in a comparison, that the base has too. Fails if there is none.
// The list needs stack_measures_deinit() even then.
struct error *stack_measures_init(struct stack_measures *measures, const struct stack_tree *tree)
	MUST_CHECK;
void stack_measures_deinit(struct stack_measures *measures);

// The first that is of this kind, as --profile means it, and of this event unless that is NULL.
struct error *stack_measures_choose(const struct stack_measures *measures, enum time_kind kind,
				    const char *event, const struct stack_measure **chosen)
	MUST_CHECK;

static inline const char *stack_measure_name(const struct stack_measure *measure)
{
	return measure->event ? measure->event->name : "wall";
}

// What a node weighs. All but `self` include its descendants.
struct node_weights {
	struct weight self;
	struct weight total;
	// The part of the total's period that is waits.
	u64 blocked;
	u64 base;
	// Of the difference between the total's period and the base's.
	double variance;
};

// For each node, and then for the whole tree. For the caller to free.
struct node_weights *stack_measure_weigh(const struct stack_measure *measure,
					 const struct stack_tree *tree);
