// SPDX-License-Identifier: GPL-2.0-or-later
// What a finished system call did to its process's descriptors.
#pragma once

#include "kernel/syscall/syscall.h"

#define SYSCALL_MAX_FD_CHANGES 2

enum fd_change_kind {
	// `fd` is now `path`, which if relative starts at the descriptor `source`, or AT_FDCWD.
	FD_OPENED,
	// `fd` is now something without a path, which `label` describes.
	FD_CREATED,
	// `fd` is now a copy of `source`.
	FD_DUPLICATED,
	// These two apply to all from `fd` to `last`, which may be INT_MAX.
	FD_CLOSED,
	FD_MARKED,
	// The working directory is now `path` from `source`, as for FD_OPENED. fchdir's path is
	// ".".
	FD_CHANGED_DIRECTORY,
};

struct fd_change {
	enum fd_change_kind kind;
	int fd;
	int last;
	int source;
	// For a new descriptor, and for FD_MARKED.
	bool closes_on_exec;
	// Points into the event's pieces. NULL if it was not captured whole.
	const char *path;
	// As /proc names it, less any inode: "pipe", "socket", "anon_inode:[eventfd]". NULL if
	// unknown.
	const char *label;
};

// Returns how many changes it wrote. Forks and execs are left to the caller.
size_t syscall_fd_changes(const struct syscall_event *event,
			  struct fd_change changes[SYSCALL_MAX_FD_CHANGES]);
