// SPDX-License-Identifier: GPL-2.0-or-later
// Names a descriptor as /proc would, at the moment of the call. Nothing is remembered, so it does
// not matter how the task came by the descriptor, or which calls were selected or lost.
#pragma once

#include "capture/trace/bpf/draft.h"

// Directories and mounts together.
#define MOST_PATH_STEPS 128

#define member_end(type, member) \
	(bpf_core_field_offset(type, member) + bpf_core_field_size(type, member))

static __always_inline u64 larger(u64 a, u64 b)
{
	return a > b ? a : b;
}

static __always_inline struct mount *mount_of(struct vfsmount *inner)
{
	return (void *)inner - bpf_core_field_offset(struct mount, mnt);
}

static __always_inline void walk_read_mount(struct path_walk *walk, struct mount *mount)
{
	u64 size = larger(member_end(struct mount, mnt),
			  larger(member_end(struct mount, mnt_parent),
				 member_end(struct mount, mnt_mountpoint)));

	walk->mount = mount;
	bpf_probe_read_kernel(walk->mount_copy, at_most(size, STRUCT_COPY_SIZE), mount);
}

static __always_inline const struct dentry *walk_read_dentry(struct path_walk *walk)
{
	u64 size = larger(
		member_end(struct dentry, d_hash),
		larger(member_end(struct dentry, d_parent), member_end(struct dentry, d_name)));

	bpf_probe_read_kernel(walk->dentry_copy, at_most(size, STRUCT_COPY_SIZE), walk->dentry);
	return (void *)walk->dentry_copy;
}

static __always_inline void walk_append_name(struct path_walk *walk, struct piece_header *piece,
					     const char *name)
{
	u8 *end = (u8 *)(piece + 1) + at_most(walk->size, SYSCALL_MAX_LIMIT);
	s64 size = bpf_probe_read_kernel_str(end, LONGEST_COMPONENT, name);

	walk->size += size > 0 ? size : 0;
}

// Pipes, sockets and the like have no parent, and their file systems make their names up.
static __always_inline void describe_if_pathless(struct path_walk *walk, struct piece_header *piece,
						 const char *name)
{
	struct dentry *dentry = walk->dentry;

	if (!BPF_CORE_READ(dentry, d_op, d_dname))
		return;
	*(struct pathless_file *)(piece + 1) =
		(struct pathless_file){ BPF_CORE_READ(dentry, d_sb, s_magic),
					BPF_CORE_READ(dentry, d_inode, i_ino) };
	walk->size = sizeof(struct pathless_file);
	walk_append_name(walk, piece, name);
	piece->kind = PIECE_PATHLESS;
}

// Goes up by one directory or mount, and keeps the piece's kind. Returns false at the end.
VERIFIED_ONCE int walk_step(struct draft *draft, bool is_first)
{
	struct piece_header *piece = draft_next_piece(draft);

	if (!piece)
		return false;
	struct path_walk *walk = &draft->walk;
	const struct mount *mount = (void *)walk->mount_copy;

	if (walk->dentry == walk->task_root && walk->mount == mount_of(walk->task_root_mount))
		return false;
	if (walk->dentry == mount->mnt.mnt_root) {
		if (mount->mnt_parent == walk->mount)
			return false;
		walk->dentry = mount->mnt_mountpoint;
		walk_read_mount(walk, mount->mnt_parent);
		return true;
	}
	const struct dentry *dentry = walk_read_dentry(walk);

	if (dentry->d_parent == walk->dentry) {
		if (is_first)
			describe_if_pathless(walk, piece, dentry->d_name.name);
		return false;
	}
	if (is_first && !dentry->d_hash.pprev)
		piece->kind = PIECE_DELETED_PATH;
	walk_append_name(walk, piece, dentry->d_name.name);
	walk->dentry = dentry->d_parent;
	return true;
}

// Returns whether it reached the root.
VERIFIED_ONCE int walk_to_root(struct draft *draft)
{
	for (int step = 0; draft && step < MOST_PATH_STEPS; step++) {
		if (!walk_step(draft, !step))
			return true;
		if (draft->walk.size > SYSCALL_MAX_LIMIT)
			break;
	}
	return false;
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
	const struct path *path = (void *)walk->dentry_copy;

	bpf_core_read(walk->dentry_copy, bpf_core_type_size(struct path), &file->f_path);
	walk->dentry = path->dentry;
	walk->task_root = task->fs->root.dentry;
	walk->task_root_mount = task->fs->root.mnt;
	walk->size = 0;
	walk_read_mount(walk, mount_of(path->mnt));
	piece->kind = PIECE_PATH;
	if (!walk_to_root(draft))
		piece->kind = PIECE_CUT_PATH;
	draft_keep_piece(draft, piece, (struct piece_header){ fd, walk->size, piece->kind });
	return 0;
}
