// SPDX-License-Identifier: GPL-2.0-or-later
// The position in a list that scrolls and has one item selected. A zeroed list is at its start.
#pragma once

#include "view/tui/screen.h"

struct list {
	size_t count;
	size_t selected;
	// Those on the screen are from `first` to before `end`.
	size_t first;
	size_t end;
	size_t height;
};

// Call before drawing: scrolls so that the selected item is among the `height` lines shown.
void list_fit(struct list *list, size_t count, int height);
// Selects an item, and if it is out of sight, scrolls it to the middle.
void list_jump(struct list *list, size_t item);
// Up, Down, Page Up, Page Down or Space, Home and End. Returns false for any other key.
bool list_handle_key(struct list *list, int key);
