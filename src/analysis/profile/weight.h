// SPDX-License-Identifier: GPL-2.0-or-later
// What some samples add up to.
#pragma once

#include "base/types.h"

struct weight {
	u64 period;
	u64 samples;
};

static inline void weight_add(struct weight *sum, struct weight more)
{
	sum->period += more.period;
	sum->samples += more.samples;
}
