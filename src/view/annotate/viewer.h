// SPDX-License-Identifier: GPL-2.0-or-later
// The state of the annotate screen, and the ways of moving it from one place to another.
#pragma once

#include "view/annotate/screen.h"
#include "view/annotate/sheet.h"

// A place to come back to, even when the lines have been made anew.
struct bookmark {
	struct function function;
	// Of the selected instruction, or of the one that the selected row is above.
	u64 address;
	size_t rows_above;
	// Of the selected row on the screen.
	size_t height;
};

struct viewer {
	struct screen *screen;
	// Its profile, table and function are those on show.
	struct annotate_request request;
	struct annotator annotator;
	struct sheet sheet;
	VECTOR(struct bookmark) trail;
	bool searches_backward;
};

static inline const struct profile_table *viewer_table(const struct viewer *viewer)
{
	return &viewer->request.profile->tables.items[viewer->request.table];
}

void viewer_deinit(struct viewer *viewer);
void viewer_notify(struct viewer *viewer, const char *notice);

// At its hottest instruction.
void viewer_open(struct viewer *viewer, struct function function);
// Stays in place, after a change of profile, table or settings.
void viewer_reload(struct viewer *viewer);
// The selected jump or call.
void viewer_follow(struct viewer *viewer);
// To where the last one was followed from. False if none was.
bool viewer_go_back(struct viewer *viewer);

// These are in menus.c.
void viewer_step_function(struct viewer *viewer, bool is_hotter);
void viewer_choose_function(struct viewer *viewer);
void viewer_choose_source_line(struct viewer *viewer);
void viewer_show_inlined_calls(struct viewer *viewer);
