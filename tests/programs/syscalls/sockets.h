// SPDX-License-Identifier: GPL-2.0-or-later
// What the C library's sys/socket.h would define.
#pragma once

#include "harness.h"

enum { AF_LOCAL = 1, AF_INET = 2, AF_INET6 = 10 };
enum { SOCK_STREAM = 1, SOCK_DGRAM = 2 };
enum { MSG_PEEK = 2, MSG_TRUNC = 0x20, MSG_DONTWAIT = 0x40, MSG_NOSIGNAL = 0x4000 };

struct msghdr {
	void *name;
	int name_length;
	struct iovec *iov;
	size_t iov_count;
	void *control;
	size_t control_length;
	int flags;
};

struct mmsghdr {
	struct msghdr header;
	unsigned length;
};

// A control message that passes one descriptor.
struct rights {
	size_t length;
	int level, type, fd;
};

#define SOCKET(fd) #fd "<socket:[N]>"
