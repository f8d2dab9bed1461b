// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/script/metrics.h"

#include "analysis/stat/figures.h"
#include "view/stat/format.h"

static void print_metrics(struct group_metrics *metrics)
{
	for (size_t i = 0; i < metrics->table.count; i++)
		metrics->table.items[i].event = &metrics->events.items[i];
	figures_derive(&metrics->table);
	vector_for_each(row, &metrics->table) {
		for (size_t i = 0; i < FIGURES_PER_ROW && row->figures[i].unit; i++) {
			text_append(metrics->out, metrics->heading.data, metrics->heading.size);
			text_append_string(metrics->out, "\tmetric: ");
			figure_format(&row->figures[i], metrics->out);
			text_append_char(metrics->out, '\n');
		}
	}
}

void group_metrics_advance(struct group_metrics *metrics, const struct item *next)
{
	if (next && next->record.data == metrics->record && next->record.time == metrics->time)
		return;
	print_metrics(metrics);
	metrics->events.count = metrics->table.count = 0;
}

void group_metrics_add(struct group_metrics *metrics, const struct item *item, const char *heading,
		       size_t heading_size, struct text *out)
{
	static const struct place_name everywhere;

	if (!metrics->table.count) {
		metrics->record = item->record.data;
		metrics->time = item->record.time;
		metrics->out = out;
		metrics->heading.size = 0;
		text_append(&metrics->heading, heading, heading_size);
	}
	vector_push(&metrics->events,
		    (struct counted_event){ .attr = item->event->attr, .scale = 1 });
	vector_push(&metrics->table,
		    (struct stat_row){ .place = &everywhere,
				       .state = ROW_COUNTED,
				       .amount.value = (double)item->counter_delta });
}

void group_metrics_deinit(struct group_metrics *metrics)
{
	vector_deinit(&metrics->events);
	stat_table_deinit(&metrics->table);
	text_deinit(&metrics->heading);
}
