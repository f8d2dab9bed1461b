// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/container/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

u64 hash_bytes(const void *data, size_t size)
{
	return XXH3_64bits(data, size);
}
