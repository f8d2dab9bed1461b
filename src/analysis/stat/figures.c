// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/stat/figures.h"

// A kind of event is its attr's type and config.
#define KIND(type, config) ((u64)(type) << 32 | (config))
#define HARDWARE(id) KIND(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id)
#define SOFTWARE(id) KIND(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id)
#define LOADS(cache) KIND(PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache)
#define LOAD_MISSES(cache) (LOADS(cache) | PERF_COUNT_HW_CACHE_RESULT_MISS << 16)

static const struct ratio {
	u64 kind;
	u64 divisor;
	enum figure_style style;
	const char *unit;
} ratios[] = {
	{ HARDWARE(INSTRUCTIONS), HARDWARE(CPU_CYCLES), FIGURE_RATIO, "insn per cycle" },
	{ HARDWARE(BRANCH_MISSES), HARDWARE(BRANCH_INSTRUCTIONS), FIGURE_PERCENT,
	  "of all branches" },
	{ HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES), FIGURE_FINE_PERCENT,
	  "of all cache refs" },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), HARDWARE(CPU_CYCLES), FIGURE_PERCENT,
	  "frontend cycles idle" },
	{ HARDWARE(STALLED_CYCLES_BACKEND), HARDWARE(CPU_CYCLES), FIGURE_PERCENT,
	  "backend cycles idle" },
	{ LOAD_MISSES(L1D), LOADS(L1D), FIGURE_PERCENT, "of all L1-dcache accesses" },
	{ LOAD_MISSES(L1I), LOADS(L1I), FIGURE_PERCENT, "of all L1-icache accesses" },
	{ LOAD_MISSES(LL), LOADS(LL), FIGURE_PERCENT, "of all LL-cache accesses" },
	{ LOAD_MISSES(DTLB), LOADS(DTLB), FIGURE_PERCENT, "of all dTLB cache accesses" },
	{ LOAD_MISSES(ITLB), LOADS(ITLB), FIGURE_PERCENT, "of all iTLB cache accesses" },
};

static u64 kind_of(const struct counted_event *event)
{
	return KIND(event->attr.type, event->attr.config & PERF_HW_EVENT_MASK);
}

static bool is_clock(u64 kind)
{
	return kind == SOFTWARE(TASK_CLOCK) || kind == SOFTWARE(CPU_CLOCK);
}

// Two counts can be divided only if they are of the same place and cgroup and, unless one is a
// clock, of the same privilege levels and kind of core.
static u64 key_for(const struct stat_row *row, u64 kind)
{
	const struct perf_event_attr *attr = &row->event->attr;
	const char *cgroup = row->event->cgroup ?: "";
	u64 key = hash_pair(hash_pair(row->place->rank, kind), hash_bytes(cgroup, strlen(cgroup)));
	u32 exclusions = attr->exclude_user | attr->exclude_kernel << 1 | attr->exclude_hv << 2 |
			 attr->exclude_host << 3 | attr->exclude_idle << 4;

	if (is_clock(kind))
		return key;
	return hash_pair(key, map_key_pair(attr->config >> PERF_PMU_TYPE_SHIFT, exclusions));
}

// The count of the first event of that kind which goes with `row`, or 0.
static double count_beside(const struct map *index, const struct stat_row *row, u64 kind)
{
	const struct stat_row *other = map_get_pointer(index, key_for(row, kind));

	return other ? other->amount.value : 0;
}

static struct figure divide(double count, double divisor, enum figure_style style, const char *unit)
{
	bool is_percent = style == FIGURE_PERCENT || style == FIGURE_FINE_PERCENT;

	if (!divisor)
		return (struct figure){ 0 };
	return (struct figure){ count / divisor * (is_percent ? 100 : 1), style, unit };
}

static struct figure rate(double count, double nanoseconds)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	struct figure figure = divide(count * NSEC_PER_SEC, nanoseconds, FIGURE_RATE, units[0]);

	for (size_t i = 1; i < ARRAY_SIZE(units) && figure.value > 1000; i++) {
		figure.value /= 1000;
		figure.unit = units[i];
	}
	return figure;
}

static struct figure main_figure(const struct map *index, const struct stat_row *row,
				 double duration)
{
	u64 kind = kind_of(row->event);
	double count = row->amount.value;
	double clock = count_beside(index, row, SOFTWARE(TASK_CLOCK)) ?:
			       count_beside(index, row, SOFTWARE(CPU_CLOCK));

	for (const struct ratio *ratio = ratios; ratio < ratios + ARRAY_SIZE(ratios); ratio++) {
		if (ratio->kind == kind)
			return divide(count, count_beside(index, row, ratio->divisor), ratio->style,
				      ratio->unit);
	}
	if (is_clock(kind))
		return divide(count, duration, FIGURE_RATE, "CPUs utilized");
	if (kind == HARDWARE(CPU_CYCLES))
		return divide(count, clock, FIGURE_RATE, "GHz");
	return rate(stat_row_value(row), clock);
}

static struct figure second_figure(const struct map *index, const struct stat_row *row)
{
	if (kind_of(row->event) != HARDWARE(INSTRUCTIONS))
		return (struct figure){ 0 };
	double stalls = fmax(count_beside(index, row, HARDWARE(STALLED_CYCLES_FRONTEND)),
			     count_beside(index, row, HARDWARE(STALLED_CYCLES_BACKEND)));

	return divide(stalls, stalls ? row->amount.value : 0, FIGURE_RATIO,
		      "stalled cycles per insn");
}

void figures_derive(struct stat_table *table)
{
	CLEANUP(map_deinit) struct map index = { 0 };

	vector_for_each(row, table) {
		if (row->state != ROW_COUNTED)
			continue;
		struct map_entry *entry = map_claim(&index, key_for(row, kind_of(row->event)));

		entry->pointer = entry->pointer ?: row;
	}
	vector_for_each(row, table) {
		if (row->state != ROW_COUNTED)
			continue;
		row->figures[0] = main_figure(&index, row, table->duration);
		row->figures[1] = second_figure(&index, row);
	}
}
