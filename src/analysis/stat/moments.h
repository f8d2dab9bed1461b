// SPDX-License-Identifier: GPL-2.0-or-later
// The mean and spread of a series, by Welford's method. A zeroed one has seen nothing.
#pragma once

#include <math.h>

#include "base/types.h"

struct moments {
	u64 count;
	double mean;
	double squared_deviations;
};

static inline void moments_add(struct moments *moments, double value)
{
	double deviation = value - moments->mean;

	moments->mean += deviation / (double)++moments->count;
	moments->squared_deviations += deviation * (value - moments->mean);
}

// The standard deviation of the mean, which is what perf prints after "+-".
static inline double moments_error(const struct moments *moments)
{
	double count = moments->count;

	return count < 2 ? 0 : sqrt(moments->squared_deviations / (count - 1) / count);
}

static inline double moments_error_percent(const struct moments *moments)
{
	return moments->mean ? 100 * moments_error(moments) / moments->mean : 0;
}
