// SPDX-License-Identifier: GPL-2.0-or-later
// A record while it is being put together, one piece after another.
#pragma once

#include "capture/trace/wire.h"

// No piece is begun past this, and one that is begun has room to finish. The whole draft must stay
// within 32 KiB, the most that a per-CPU map holds.
#define DRAFT_LIMIT (26 * 1024)
#define LONGEST_COMPONENT 256
#define PIECE_ROOM (sizeof(struct piece_header) + SYSCALL_MAX_LIMIT + LONGEST_COMPONENT + 16)

// The start of a dentry or a mount is read in one go, which costs little more than one member.
#define STRUCT_COPY_SIZE 512

// How far the naming of a descriptor has come.
struct path_walk {
	struct dentry *dentry;
	struct mount *mount;
	struct dentry *task_root;
	struct vfsmount *task_root_mount;
	u64 size;
	u8 dentry_copy[STRUCT_COPY_SIZE];
	u8 mount_copy[STRUCT_COPY_SIZE];
};

struct draft {
	// The kernel's id of the thread whose entry is held here, or zero.
	u32 holder;
	// An exit is being added to it.
	bool is_taken;

	// Bounds what is copied of the call's output.
	s64 result;
	u64 word_size;
	// The kind that pieces of memory are given.
	u32 kind;
	// Some memory could not be read. BPF may not wait for a page to be brought in.
	bool has_faulted;
	struct path_walk walk;

	u64 size;
	union {
		struct call_record call;
		u8 bytes[DRAFT_LIMIT + PIECE_ROOM];
	};
};

// Left alone, clang tests one copy of a value and uses another, whose bounds the verifier does not
// know.
static __always_inline u64 at_most(u64 value, u64 limit)
{
	barrier_var(value);
	if (value > limit)
		value = limit;
	barrier_var(value);
	return value;
}

// Where the next piece goes, or NULL if the draft is full.
static __always_inline struct piece_header *draft_next_piece(struct draft *draft)
{
	if (!draft || draft->size > DRAFT_LIMIT)
		return NULL;
	return (void *)&draft->bytes[at_most(draft->size, DRAFT_LIMIT)];
}

static __always_inline void draft_keep_piece(struct draft *draft, struct piece_header *piece,
					     struct piece_header header)
{
	*piece = header;
	draft->size += sizeof(header) + ((header.size + PIECE_ALIGNMENT - 1) & -PIECE_ALIGNMENT);
}
