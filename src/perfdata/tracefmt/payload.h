// SPDX-License-Identifier: GPL-2.0-or-later
// A tracepoint sample's raw data, with what it takes to interpret it.
#pragma once

#include "base/container/map.h"
#include "base/cursor.h"

// What all of a recording's tracepoints share.
struct traced_kernel {
	bool swap;
	u8 long_size;
	// From the address of a constant string in the kernel to its text.
	struct map strings;
};

struct payload {
	struct bytes bytes;
	const struct traced_kernel *kernel;
	const struct kernel_namer *namer;
};

// As much of the range as lies within `bytes`.
static inline struct bytes bytes_clip(struct bytes bytes, u64 offset, u64 size)
{
	if (offset >= bytes.size)
		return (struct bytes){ bytes.data, 0 };
	return (struct bytes){ bytes.data + offset, MIN(size, bytes.size - offset) };
}

// The integer of 1, 2, 4 or 8 bytes at `offset` in part of a payload, or 0 if it is not all there.
static inline u64 payload_load(const struct payload *payload, struct bytes part, u64 offset,
			       size_t size)
{
	struct bytes value = bytes_clip(part, offset, size);
	bool swap = payload->kernel->swap;

	switch (value.size == size ? size : 0) {
	case 8:
		return load_u64(value.data, swap);
	case 4:
		return load_u32(value.data, swap);
	case 2:
		return load_u16(value.data, swap);
	case 1:
		return *value.data;
	default:
		return 0;
	}
}
