// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/tui/list.h"

static size_t less(size_t value, size_t amount)
{
	return value - MIN(value, amount);
}

void list_fit(struct list *list, size_t count, int height)
{
	list->count = count;
	list->height = MAX(height, 1);
	list->selected = MIN(list->selected, less(count, 1));
	list->first = MIN(MIN(list->first, list->selected), less(count, list->height));
	list->first = MAX(list->first, less(list->selected + 1, list->height));
	list->end = MIN(count, list->first + MAX(height, 0));
}

void list_jump(struct list *list, size_t item)
{
	list->selected = item;
	if (item < list->first || item >= list->first + list->height)
		list->first = less(item, list->height / 2);
}

bool list_handle_key(struct list *list, int key)
{
	switch (key) {
	case PRESS_UP:
		list->selected = less(list->selected, 1);
		break;
	case PRESS_DOWN:
		list->selected++;
		break;
	case PRESS_PAGE_UP:
		list->selected = less(list->selected, list->height);
		list->first = less(list->first, list->height);
		break;
	case PRESS_PAGE_DOWN:
	case ' ':
		list->selected += list->height;
		list->first += list->height;
		break;
	case PRESS_HOME:
		list->selected = 0;
		break;
	case PRESS_END:
		list->selected = list->count;
		break;
	default:
		return false;
	}
	list_fit(list, list->count, (int)list->height);
	return true;
}
