// SPDX-License-Identifier: GPL-2.0-or-later
// Copies what a call's arguments point to, by the methods of kernel/syscall/plan.h.
#pragma once

#include "capture/trace/bpf/descriptors.h"
#include "capture/trace/bpf/draft.h"

#define FD_SET_WORD_BITS 32

VERIFIED_ONCE int copy_bytes(struct draft *draft, u64 address, u64 size)
{
	struct piece_header *piece = draft_next_piece(draft);

	size = at_most(size, SYSCALL_MAX_LIMIT);
	if (!piece || !address || !size)
		return 0;
	if (bpf_probe_read_user(piece + 1, size, (void *)address))
		draft->has_faulted = true;
	else
		draft_keep_piece(draft, piece, (struct piece_header){ address, size, draft->kind });
	return 0;
}

VERIFIED_ONCE int copy_string(struct draft *draft, u64 address, u64 limit)
{
	struct piece_header *piece = draft_next_piece(draft);

	limit = at_most(limit, SYSCALL_MAX_LIMIT);
	if (!piece || !address)
		return 0;
	// The helper ends a string that it cuts with a NUL. That one falls outside the piece.
	s64 size = bpf_probe_read_user_str(piece + 1, limit + 1, (void *)address);

	// Linux 6.1 does not count the NUL of an empty string.
	size = size ?: 1;
	if (size < 0)
		draft->has_faulted = true;
	else
		draft_keep_piece(
			draft, piece,
			(struct piece_header){ address, at_most(size, limit), draft->kind });
	return 0;
}

// Zero if it is unreadable.
static __always_inline u64 read_unsigned(struct draft *draft, u64 address, u64 size)
{
	u64 value = 0;

	if (bpf_probe_read_user(&value, at_most(size, sizeof(value)), (void *)address))
		draft->has_faulted = true;
	return value;
}

static __always_inline u64 read_word(struct draft *draft, u64 array, u64 index)
{
	return read_unsigned(draft, array + index * draft->word_size, draft->word_size);
}

VERIFIED_ONCE int has_word(struct draft *draft, u64 array, u64 index)
{
	return draft && read_word(draft, array, index);
}

VERIFIED_ONCE int copy_string_item(struct draft *draft, u64 array, u64 index, u64 limit)
{
	return draft ? copy_string(draft, read_word(draft, array, index), limit) : 0;
}

VERIFIED_ONCE int count_words(struct draft *draft, u64 array)
{
	int count = 0;

	while (count < SYSCALL_MAX_ITEMS && has_word(draft, array, count))
		count++;
	return count;
}

VERIFIED_ONCE int copy_string_array(struct draft *draft, u64 array, u64 limit)
{
	if (!draft)
		return 0;
	u64 count = count_words(draft, array);

	copy_bytes(draft, array, (count + 1) * draft->word_size);
	for (u64 i = 0; i < SYSCALL_MAX_ITEMS && i < count; i++)
		copy_string_item(draft, array, i, limit);
	return 0;
}

VERIFIED_ONCE int copy_iovec_item(struct draft *draft, u64 array, u64 index, u64 limit)
{
	if (!draft)
		return 0;
	u64 size = at_most(read_word(draft, array, 2 * index + 1), limit);

	// What the call did not fill may be unreadable, and would make the rest so.
	if (draft->kind == PIECE_OUTPUT)
		size = at_most(size, draft->result);
	return copy_bytes(draft, read_word(draft, array, 2 * index), size);
}

VERIFIED_ONCE int copy_iovec(struct draft *draft, u64 array, u64 count, u64 limit)
{
	if (!draft)
		return 0;
	copy_bytes(draft, array, at_most(count, SYSCALL_MAX_ITEMS) * 2 * draft->word_size);
	for (u64 i = 0; i < SYSCALL_MAX_ITEMS && i < count; i++)
		copy_iovec_item(draft, array, i, limit);
	return 0;
}

static __always_inline int copy_msghdr(struct draft *draft, u64 header, u64 limit)
{
	enum { NAME, NAME_SIZE, IOVEC, IOVEC_COUNT, CONTROL, CONTROL_SIZE, FLAGS, WORDS };

	copy_bytes(draft, header, WORDS * draft->word_size);
	copy_bytes(draft, read_word(draft, header, NAME),
		   at_most((u32)read_word(draft, header, NAME_SIZE), SYSCALL_MAX_ADDRESS));
	copy_iovec(draft, read_word(draft, header, IOVEC), read_word(draft, header, IOVEC_COUNT),
		   limit);
	return copy_bytes(draft, read_word(draft, header, CONTROL),
			  at_most(read_word(draft, header, CONTROL_SIZE), SYSCALL_MAX_CONTROL));
}

VERIFIED_ONCE int copy_mmsghdr(struct draft *draft, u64 array, u64 index, u64 limit)
{
	enum { LENGTH = 7, WORDS };

	if (!draft)
		return 0;
	u64 header = array + index * WORDS * draft->word_size, result = draft->result;

	// Its length bounds its buffers, as the result does those of a lone message.
	draft->result = (u32)read_word(draft, header, LENGTH);
	copy_msghdr(draft, header, limit);
	draft->result = result;
	return 0;
}

static __always_inline int copy_mmsghdrs(struct draft *draft, u64 array, u64 count, u64 limit)
{
	for (u64 i = 0; i < SYSCALL_MAX_ITEMS && i < count; i++)
		copy_mmsghdr(draft, array, i, limit);
	return 0;
}

// Names are for the entry, and must leave room for the copies that follow.
static __always_inline bool wants_names(const struct draft *draft)
{
	return draft && draft->kind == PIECE_INPUT && draft->size < DRAFT_LIMIT / 2;
}

VERIFIED_ONCE int name_polled(struct draft *draft, u64 pollfd)
{
	return wants_names(draft) &&
	       name_descriptor(draft, read_unsigned(draft, pollfd, sizeof(u32)));
}

static __always_inline int copy_pollfds(struct draft *draft, u64 array, u64 count, u64 unit)
{
	copy_bytes(draft, array, at_most(count, SYSCALL_MAX_ITEMS) * unit);
	for (u64 i = 0; i < SYSCALL_MAX_ITEMS && i < count; i++)
		name_polled(draft, array + i * unit);
	return 0;
}

VERIFIED_ONCE int name_selected(struct draft *draft, u64 set, u64 index)
{
	u32 bits = wants_names(draft) ?
			   read_unsigned(draft, set + index * sizeof(bits), sizeof(bits)) :
			   0;

	for (u32 i = 0; i < FD_SET_WORD_BITS && bits; i++, bits >>= 1) {
		if (bits & 1)
			name_descriptor(draft, index * FD_SET_WORD_BITS + i);
	}
	return 0;
}

static __always_inline int copy_fd_set(struct draft *draft, u64 set, u64 count, u64 limit)
{
	u64 size = at_most((count + 7) / 8, limit);

	copy_bytes(draft, set, size);
	for (u64 i = 0; i < SYSCALL_MAX_ITEMS && i * sizeof(u32) < size; i++)
		name_selected(draft, set, i);
	return 0;
}

static __always_inline u64 draft_register(const struct draft *draft, u64 index)
{
	return draft->call.registers[at_most(index, SYSCALL_REGISTERS - 1)];
}

// `address` is normally what the copy's register holds.
VERIFIED_ONCE int copy_by_method(struct draft *draft, struct syscall_copy *copy, u64 address,
				 u64 string_size)
{
	if (!draft || !copy || !address)
		return 0;
	u64 count = draft_register(draft, copy->count);
	u64 limit = copy->limit ?: string_size;
	u64 string_limit = copy->limit ?: string_size + 1;

	switch (copy->method) {
	case COPY_STRING:
		return copy_string(draft, address, string_limit);
	case COPY_STRING_ARRAY:
		return copy_string_array(draft, address, string_limit);
	case COPY_FIXED:
		return copy_bytes(draft, address, copy->unit);
	case COPY_COUNTED:
		return copy_bytes(draft, address, at_most((u64)(u32)count * copy->unit, limit));
	case COPY_RETURNED:
		return copy_bytes(draft, address, at_most(draft->result * copy->unit, limit));
	case COPY_MEASURED:
		copy_bytes(draft, count, sizeof(u32));
		return copy_bytes(draft, address,
				  at_most(read_unsigned(draft, count, sizeof(u32)), limit));
	case COPY_IOVEC:
		return copy_iovec(draft, address, (u32)count, limit);
	case COPY_MSGHDR:
		return copy_msghdr(draft, address, limit);
	case COPY_MMSGHDRS:
		return copy_mmsghdrs(draft, address,
				     draft->kind == PIECE_OUTPUT ? draft->result : (u32)count,
				     limit);
	case COPY_POLLFDS:
		return copy_pollfds(draft, address, (u32)count, copy->unit);
	case COPY_FD_SET:
		return copy_fd_set(draft, address, (u32)count, limit);
	default:
		return 0;
	}
}
