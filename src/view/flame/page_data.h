// SPDX-License-Identifier: GPL-2.0-or-later
// The profile as the JSON that page/profile.js reads.
#pragma once

#include "view/flame/flame.h"

void page_data_format(const struct flame *flame, struct text *out);
