// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/types.h"

// Every bit of the result depends on every bit of `value`.
static inline u64 hash_u64(u64 value)
{
	value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	value = (value ^ value >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return value ^ value >> 32;
}

static inline u64 hash_pair(u64 first, u64 second)
{
	return hash_u64(first * UINT64_C(0xff51afd7ed558ccd) + second);
}

// XXH3. Archives name some of their members by it, so it may not change.
u64 hash_bytes(const void *data, size_t size);
