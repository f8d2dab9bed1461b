// SPDX-License-Identifier: GPL-2.0-or-later
// What a finished system call did to its process's descriptors, as far as its registers tell.
#pragma once

#include "kernel/syscall/syscall.h"

enum fd_change_kind {
	// `fd` is new.
	FD_CREATED,
	// `fd` is now a copy of `source`.
	FD_DUPLICATED,
	// These two apply to all from `fd` to `last`, which may be INT_MAX.
	FD_CLOSED,
	FD_MARKED,
};

struct fd_change {
	enum fd_change_kind kind;
	int fd;
	int last;
	int source;
	// For a new descriptor, and for FD_MARKED.
	bool closes_on_exec;
	// As /proc names it, less any inode: "socket", "anon_inode:[eventfd]". NULL if
	// unknown.
	const char *label;
};

// False if it changed nothing. Forks and execs are left to the caller.
bool syscall_fd_change(const struct syscall_event *event, struct fd_change *change);
