// SPDX-License-Identifier: GPL-2.0-or-later
// The older calls, which AArch64 lacks, and those that only 32-bit x86 has.
#include <asm/stat.h>
#include <linux/net.h>
#include <linux/poll.h>

#include "sockets.h"

#define FILE "3<~/old>"
#define ENOENT ") = -1 ENOENT (No such file or directory)"
#define SOCKETCALL(call, ...)                                                                     \
	(result = raw_call(__NR_socketcall, call, (long)(long[]){ SIX_WORDS(__VA_ARGS__) }, 0, 0, \
			   0, 0))

// clang-format off
#ifdef __i386__
static void check_32_bit(void)
{
	struct __kernel_timespec distant = { 1LL << 33, -1 };
	struct stat64 status;
	long long offset;
	char buffer[8];
	int pair[2];

	CHECK(ftruncate64, (3, WIDE(1LL << 32)), "fd: " FILE ", length: 4294967296");
	CHECK(fstat64, (3, &status),
	      "fd: " FILE ", statbuf: { .st_mode: IFREG|0600, .st_size: 4294967296 }");
	CHECK(_llseek, (3, 1, 2, &offset, 0),
	      "fd: " FILE ", offset_high: 1, offset_low: 2, result: [4294967298], whence: SET");
	CHECK(fadvise64_64, (3, WIDE(1), WIDE(1LL << 40), 0),
	      "fd: " FILE ", offset: 1, len: 1099511627776, advice: NORMAL");
	CHECK(chown, ("none", 0xffff, 0x10002), "filename: 'none', user: -1, group: 2" ENOENT);
	CHECK(chown32, ("none", 0xffff, 0x10002),
	      "filename: 'none', user: 65535, group: 65538" ENOENT);
	CHECK(clock_nanosleep_time64, (0, 0, &distant), "which_clock: REALTIME, "
	      "rqtp: { .tv_sec: 8589934592, .tv_nsec: -1 }) = -1 EINVAL (Invalid argument)");

	SOCKETCALL(SYS_SOCKETPAIR, AF_LOCAL, SOCK_STREAM, 0, pair);
	expect("socketpair", "family: LOCAL, type: STREAM, usockvec: [4, 5]");
	SOCKETCALL(SYS_SEND, 4, "hi", 2);
	expect("send", "fd: " SOCKET(4) ", buff: 'hi', len: 2");
	SOCKETCALL(SYS_RECV, 5, buffer, 8);
	expect("recv", "fd: " SOCKET(5) ", ubuf: 'hi', size: 8");
}
#endif

void check_x86(void)
{
#ifndef __aarch64__
	struct pollfd polled = { 3, POLLOUT };
	struct stat status;
	char buffer[8];
	int ends[2];

	CHECK(creat, ("old", 0600), "pathname: 'old', mode: IRUSR|IWUSR) = 3");
	CHECK(stat, ("old", &status),
	      "filename: 'old', statbuf: { .st_mode: IFREG|0600, .st_size: 0 }");
	CHECK(close, (3), "fd: " FILE);
	CHECK(open, ("old", O_WRONLY | O_TRUNC | O_LARGEFILE),
	      "filename: 'old', flags: LARGEFILE|TRUNC|WRONLY) = 3");
	CHECK(symlink, ("old", "to"), "oldname: 'old', newname: 'to'");
	CHECK(lstat, ("to", &status),
	      "filename: 'to', statbuf: { .st_mode: IFLNK|0777, .st_size: 3 }");
	CHECK(readlink, ("to", buffer, 2), "path: 'to', buf: 'ol', bufsiz: 2");
	CHECK(rename, ("to", "from"), "oldname: 'to', newname: 'from'");
	CHECK(link, ("none", "new"), "oldname: 'none', newname: 'new'" ENOENT);
	CHECK(unlink, ("from"), "pathname: 'from'");
	CHECK(access, ("none", 5), "filename: 'none', mode: RX" ENOENT);
	CHECK(chmod, ("none", 04777), "filename: 'none', mode: IRWXUGO|ISUID" ENOENT);
	CHECK(mkdir, ("dir", 0700), "pathname: 'dir', mode: IRWXU");
	CHECK(rmdir, ("dir"), "pathname: 'dir'");
	CHECK(poll, (&polled, 1, 10), "ufds: [{ .fd: " FILE ", .events: OUT, .revents: OUT }], "
	      "nfds: 1, timeout_msecs: 10");
#ifdef __i386__
	check_32_bit();
#endif
	CHECK(dup2, (3, 8), "oldfd: " FILE ", newfd: 8");
	CHECK(pipe, (ends), "fildes: [%d, %d]", (long)ends[0], (long)ends[1]);
	CHECK(alarm, (0), "");
	CHECK(close_range, (3, 8), "fd: 3, max_fd: 8");
#endif
}
