// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/browser/flame_layout.h"

#include <math.h>

static void add_focus(struct flame_layout *layout, const struct call_paths *paths, u32 focus,
		      int width)
{
	u32 depth = 0;

	for (u32 path = focus; path; path = paths->items[path].parent)
		depth++;
	layout->count = 0;
	vector_extend_to(layout, depth + 1);
	for (u32 path = focus, i = depth + 1; i--; path = paths->items[path].parent)
		layout->items[i] = (struct flame_box){
			.path = path, .parent = i - !!i, .depth = (int)i, .end = width
		};
}

static void add_children(struct flame_layout *layout, struct call_paths *paths, u32 parent,
			 double scale)
{
	const struct flame_box above = layout->items[parent];
	double x = above.exact_start;

	call_paths_explore(paths, above.path);
	const struct call_path *path = &paths->items[above.path];

	for (u32 child = path->first_child; child < path->first_child + path->child_count;
	     child++) {
		double width = (double)paths->items[child].weight.period * scale;
		struct flame_box box = { .path = child,
					 .parent = parent,
					 .depth = above.depth + 1,
					 .start = (int)lround(x),
					 .end = MIN((int)lround(x + width), above.end),
					 .exact_start = x };

		// They are heaviest first. One that only rounding gave a column would mislead.
		if (width < 0.5)
			break;
		if (box.end > box.start)
			vector_push(layout, box);
		x += width;
	}
}

void flame_layout_make(struct flame_layout *layout, struct call_paths *paths, u32 focus, int width,
		       int deepest)
{
	double scale = width / fmax((double)paths->items[focus].weight.period, 1);

	add_focus(layout, paths, focus, width);
	for (u32 box = layout->count - 1; box < layout->count && layout->items[box].depth < deepest;
	     box++)
		add_children(layout, paths, box, scale);
}
