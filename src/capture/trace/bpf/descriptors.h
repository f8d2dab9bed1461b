// SPDX-License-Identifier: GPL-2.0-or-later
// Names a descriptor as /proc would, at the moment of the call. Nothing is remembered, so it does
// not matter how the task came by the descriptor, or which calls were selected or lost.
#pragma once

#include "capture/trace/bpf/draft.h"

// Directories and mounts together.
#define MOST_PATH_STEPS 128

static __always_inline void walk_enter_mount(struct path_walk *walk, struct mount *mount)
{
	walk->mount = mount;
	walk->mount_root = BPF_CORE_READ(mount, mnt.mnt_root);
}

static __always_inline u64 mount_offset(void)
{
	return bpf_core_field_offset(struct mount, mnt);
}

static __always_inline bool walk_is_at_task_root(const struct path_walk *walk)
{
	return walk->dentry == walk->task_root &&
	       (u64)walk->mount + mount_offset() == (u64)walk->task_root_mount;
}

static __always_inline void walk_append_name(struct path_walk *walk, struct piece_header *piece,
					     struct dentry *dentry)
{
	u8 *end = (u8 *)(piece + 1) + at_most(walk->size, SYSCALL_MAX_LIMIT);
	s64 size = bpf_probe_read_kernel_str(end, LONGEST_COMPONENT,
					     BPF_CORE_READ(dentry, d_name.name));

	walk->size += size > 0 ? size : 0;
}

// Goes up by one directory or mount. Returns false at the root, or when the piece is full.
VERIFIED_ONCE int walk_step(struct draft *draft)
{
	struct piece_header *piece = draft_next_piece(draft);

	if (!piece || walk_is_at_task_root(&draft->walk) || draft->walk.size > SYSCALL_MAX_LIMIT)
		return false;
	struct path_walk *walk = &draft->walk;
	struct dentry *dentry = walk->dentry;
	struct mount *mount = walk->mount;

	if (dentry == walk->mount_root) {
		walk->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
		walk_enter_mount(walk, BPF_CORE_READ(mount, mnt_parent));
		return walk->mount != mount;
	}
	walk->dentry = BPF_CORE_READ(dentry, d_parent);
	if (walk->dentry == dentry)
		return false;
	walk_append_name(walk, piece, dentry);
	return true;
}

// Returns whether it reached the root.
VERIFIED_ONCE int walk_to_root(struct draft *draft)
{
	for (int step = 0; draft && step < MOST_PATH_STEPS; step++) {
		if (!walk_step(draft))
			return draft->walk.size <= SYSCALL_MAX_LIMIT;
	}
	return false;
}

// Pipes, sockets and the like, whose file systems make their names up when asked.
static __always_inline bool is_pathless(const struct path_walk *walk)
{
	struct dentry *dentry = walk->dentry;
	const struct dentry_operations *operations = BPF_CORE_READ(dentry, d_op);

	return operations && BPF_CORE_READ(operations, d_dname) && dentry != walk->mount_root;
}

static __always_inline bool is_deleted(struct dentry *dentry)
{
	return !BPF_CORE_READ(dentry, d_hash.pprev) && BPF_CORE_READ(dentry, d_parent) != dentry;
}

static __always_inline struct file *find_file(const struct task_struct *task, u32 fd)
{
	const struct fdtable *table = task->files->fdt;
	struct file *file = NULL;

	if (fd < table->max_fds)
		bpf_probe_read_kernel(&file, sizeof(file), table->fd + fd);
	return file;
}

VERIFIED_ONCE int name_descriptor(struct draft *draft, u32 fd)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct piece_header *piece = draft_next_piece(draft);
	struct file *file = find_file(task, fd);

	if (!piece || !file)
		return 0;
	struct path_walk *walk = &draft->walk;
	struct dentry *dentry = BPF_CORE_READ(file, f_path.dentry);
	enum piece_kind kind = PIECE_PATHLESS;

	*walk = (struct path_walk){ .dentry = dentry,
				    .task_root = task->fs->root.dentry,
				    .task_root_mount = task->fs->root.mnt };
	walk_enter_mount(walk, (void *)BPF_CORE_READ(file, f_path.mnt) - mount_offset());
	if (is_pathless(walk)) {
		*(struct pathless_file *)(piece + 1) =
			(struct pathless_file){ BPF_CORE_READ(dentry, d_sb, s_magic),
						BPF_CORE_READ(dentry, d_inode, i_ino) };
		walk->size = sizeof(struct pathless_file);
		walk_append_name(walk, piece, dentry);
	} else if (walk_to_root(draft)) {
		kind = is_deleted(dentry) ? PIECE_DELETED_PATH : PIECE_PATH;
	} else {
		kind = PIECE_CUT_PATH;
	}
	draft_keep_piece(draft, piece, (struct piece_header){ fd, walk->size, kind });
	return 0;
}
