// SPDX-License-Identifier: GPL-2.0-or-later
// The columns of one table of a report: their widths, their headings and each line's cells.
#pragma once

#include "view/report/report.h"

struct table_column {
	const struct column *column;
	int width;
	// For a figure, the width of one event's number.
	int number_width;
};

struct table_layout {
	const struct profile *profile;
	const struct profile_table *table;
	const struct report_style *style;
	VECTOR(struct table_column) columns;
	u32 level_count;
};

// The one value that a filter allows the column, which then need not be shown; or NULL.
const char *column_fixed_value(const struct column *column, const struct profile *profile,
			       const struct columns *columns);

void table_layout_init(struct table_layout *layout, const struct profile *profile,
		       const struct profile_table *table, const struct columns *columns,
		       const struct ranking *ranking, const struct report_style *style);
void table_layout_deinit(struct table_layout *layout);

void table_format_headings(const struct table_layout *layout, struct text *out);
// Any thread may call this, with a `scratch` of its own.
void table_format_line(const struct table_layout *layout, const struct ranked_row *line,
		       struct text *scratch, struct text *out);
// What stands under a line of a hierarchy when all that was there is below the percent limit.
void table_format_no_entries(const struct table_layout *layout, const struct ranked_row *line,
			     struct text *out);
