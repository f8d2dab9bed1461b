// SPDX-License-Identifier: GPL-2.0-or-later
// What a page of `top --stdio` has in place of its rows while a function is annotated.
#pragma once

#include "view/top/page.h"

// The function's instructions that have at least the view's `least_heat`, each after its source.
void top_detail_format(const struct top_view *view, const struct profile_table *table,
		       struct text *out);
