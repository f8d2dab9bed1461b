// SPDX-License-Identifier: GPL-2.0-or-later
// Sockets, each of which talks only to another that is made here.
#include "sockets.h"

#include <asm/socket.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <linux/sockios.h>
#include <linux/un.h>

#define LOOPBACK "{ .family: INET, port: %d, addr: 127.0.0.1 }"
#define LOCAL "{ .family: LOCAL, path: 'socket' }"
#define EBADF ") = -1 EBADF (Bad file descriptor)"

// clang-format off
static void check_options(void)
{
	int one = 1, type, size = 64, linger[] = { 1, 5 };
	timeval_t timeout = { 20, 30 };

	CHECK(setsockopt, (3, SOL_SOCKET, SO_REUSEADDR, &one, 4),
	      "fd: " SOCKET(3) ", level: SOCKET, optname: REUSEADDR, optval: [1], optlen: 4");
	CHECK(setsockopt, (3, IPPROTO_TCP, 1, &one, 4),
	      "fd: " SOCKET(3) ", level: TCP, optname: NODELAY, optval: [1], optlen: 4");
	CHECK(setsockopt, (3, SOL_SOCKET, SO_LINGER, linger, 8), "fd: " SOCKET(3) ", "
	      "level: SOCKET, optname: LINGER, optval: { .l_onoff: 1, .l_linger: 5 }, optlen: 8");
	CHECK(setsockopt, (3, SOL_SOCKET, SO_RCVTIMEO_OLD, &timeout, sizeof(timeout)),
	      "fd: " SOCKET(3) ", level: SOCKET, optname: RCVTIMEO, "
	      "optval: { .tv_sec: 20, .tv_usec: 30 }, optlen: %d", sizeof(timeout));
	CHECK(setsockopt, (99, 777, 8, "abc", 3),
	      "fd: 99, level: 777, optname: 8, optval: 'abc', optlen: 3" EBADF);
	CHECK(getsockopt, (3, SOL_SOCKET, SO_TYPE, &type, &size), "fd: " SOCKET(3) ", "
	      "level: SOCKET, optname: TYPE, optval: [STREAM], optlen: [64] => [4]");
}

static void check_internet(void)
{
	struct sockaddr_in address = { AF_INET, 0, { __builtin_bswap32(INADDR_LOOPBACK) } };
	struct sockaddr_in6 six = { AF_INET6, __builtin_bswap16(443), .sin6_addr.s6_addr[15] = 1 };
	int size = sizeof(address), little = 4;
	char buffer[16];

	CHECK(socket, (AF_INET, SOCK_STREAM | O_CLOEXEC, IPPROTO_TCP),
	      "family: INET, type: STREAM|CLOEXEC, protocol: TCP) = 3");
	check_options();
	CHECK(ioctl, (3, SIOCGIFINDEX, ((char[40]){ "lo" })),
	      "fd: " SOCKET(3) ", cmd: SIOCGIFINDEX, arg: 'lo'");
	CHECK(bind, (3, &address, 16), "fd: " SOCKET(3) ", umyaddr: " LOOPBACK ", addrlen: 16", 0L);
	CHECK(bind, (99, &six, 28), "fd: 99, umyaddr: { .family: INET6, port: 443, addr: ::1 }, "
	      "addrlen: 28" EBADF);
	CHECK(listen, (3, 5), "fd: " SOCKET(3) ", backlog: 5");
	CHECK(getsockname, (3, &address, &size), "fd: " SOCKET(3) ", usockaddr: " LOOPBACK
	      ", usockaddr_len: [16]", (long)__builtin_bswap16(address.sin_port));
	long port = __builtin_bswap16(address.sin_port);

	CHECK(socket, (AF_INET, SOCK_STREAM), "family: INET, type: STREAM) = 4");
	CHECK(connect, (4, &address, 16),
	      "fd: " SOCKET(4) ", uservaddr: " LOOPBACK ", addrlen: 16", port);
	CHECK(accept4, (3, &address, &size, O_CLOEXEC), "fd: " SOCKET(3) ", upeer_sockaddr: "
	      LOOPBACK ", upeer_addrlen: [16], flags: CLOEXEC) = 5",
	      (long)__builtin_bswap16(address.sin_port));
	CHECK(getpeername, (4, &address, &little), "fd: " SOCKET(4) ", usockaddr: "
	      "{ .family: INET, port: %d }, usockaddr_len: [4] => [16]", port);
	CHECK(sendto, (4, "ping", 4, MSG_DONTWAIT | MSG_NOSIGNAL),
	      "fd: " SOCKET(4) ", buff: 'ping', len: 4, flags: DONTWAIT|NOSIGNAL");
	CHECK(recvfrom, (5, buffer, 16), "fd: " SOCKET(5) ", ubuf: 'ping', size: 16");
	CHECK(shutdown, (4, 1), "fd: " SOCKET(4) ", how: WR");
	CHECK(close_range, (3, 5), "fd: 3, max_fd: 5");
}

static void check_messages(void)
{
	struct sockaddr_un address = { AF_LOCAL, "socket" }, abstract = { AF_LOCAL, "\0name" };
	struct sockaddr_un from;
	struct rights rights = { offsetof(struct rights, fd) + sizeof(int), SOL_SOCKET, 1, 3 };
	char buffer[2][8];
	struct iovec out[] = { { "hello", 5 }, { "again", 5 } };
	struct iovec in[] = { { buffer[0], 4 }, { buffer[1], 8 } };
	struct msghdr sent = { &address, sizeof(address), out, 1, &rights, sizeof(rights) };
	struct msghdr received = { &from, sizeof(from), in, 1, &rights, sizeof(rights) };

	CHECK(socket, (AF_LOCAL, SOCK_DGRAM | O_NONBLOCK),
	      "family: LOCAL, type: DGRAM|NONBLOCK) = 3");
	CHECK(bind, (99, &abstract, 7),
	      "fd: 99, umyaddr: { .family: LOCAL, path: '\\0name' }, addrlen: 7" EBADF);
	CHECK(bind, (3, &address, 110), "fd: " SOCKET(3) ", umyaddr: " LOCAL ", addrlen: 110");
	CHECK(sendmsg, (3, &sent), "fd: " SOCKET(3) ", msg: { .msg_name: " LOCAL ", "
	      ".msg_iov: [{ .iov_base: 'hello', .iov_len: 5 }], "
	      ".msg_control: [{ .cmsg_level: SOCKET, .cmsg_type: RIGHTS, .cmsg_data: [3] }] }");
	CHECK(recvfrom, (3, buffer, 2, MSG_PEEK | MSG_TRUNC),
	      "fd: " SOCKET(3) ", ubuf: 'he', size: 2, flags: PEEK|TRUNC) = 5");
	CHECK(recvmsg, (3, &received), "fd: " SOCKET(3) ", msg: { .msg_name: " LOCAL ", "
	      ".msg_iov: [{ .iov_base: 'hell', .iov_len: 4 }], .msg_control: "
	      "[{ .cmsg_level: SOCKET, .cmsg_type: RIGHTS, .cmsg_data: [4] }], "
	      ".msg_flags: TRUNC }");
	CHECK(close_range, (3, 4), "fd: 3, max_fd: 4");

	struct mmsghdr outs[] = { { { .iov = &out[0], 1 } }, { { .iov = &out[1], 1 } } };
	struct mmsghdr ins[] = { { { .iov = &in[0], 1 } }, { { .iov = &in[1], 1 } } };
	int pair[2];

	CHECK(socketpair, (AF_LOCAL, SOCK_DGRAM, 0, pair),
	      "family: LOCAL, type: DGRAM, usockvec: [3, 4]");
	CHECK(sendmmsg, (3, outs, 2), "fd: " SOCKET(3) ", mmsg: ["
	      "{ .msg_hdr: { .msg_iov: [{ .iov_base: 'hello', .iov_len: 5 }] } }, "
	      "{ .msg_hdr: { .msg_iov: [{ .iov_base: 'again', .iov_len: 5 }] } }], vlen: 2");
	CHECK(recvmmsg, (4, ins, 2), "fd: " SOCKET(4) ", mmsg: [{ .msg_hdr: "
	      "{ .msg_iov: [{ .iov_base: 'hell', .iov_len: 4 }], .msg_flags: TRUNC }, "
	      ".msg_len: 4 }, "
	      "{ .msg_hdr: { .msg_iov: [{ .iov_base: 'again', .iov_len: 8 }] }, .msg_len: 5 }], "
	      "vlen: 2");
	CHECK(close_range, (3, 4), "fd: 3, max_fd: 4");
}

void check_sockets(void)
{
	check_internet();
	check_messages();
}
