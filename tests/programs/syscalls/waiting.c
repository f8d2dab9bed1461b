// SPDX-License-Identifier: GPL-2.0-or-later
// Pipes, polls, futexes and timers.
#include <linux/eventpoll.h>
#include <linux/futex.h>
#include <linux/inotify.h>
#include <linux/poll.h>
#include <linux/time.h>

#include "harness.h"

#define PIPE(fd) #fd "<pipe:[N]>"
#define EPOLL "5<anon_inode:[eventpoll]>"
#define TIMER "3<anon_inode:[timerfd]>"
#define NO_TIME "{ .tv_sec: 0, .tv_nsec: 0 }"

// clang-format off
static void check_polls(void)
{
	struct pollfd polled[] = { { 3, POLLIN | POLLPRI, POLLERR }, { -1, POLLOUT } };
	struct epoll_event wanted = { EPOLLIN | EPOLLET, 0xabcdef012345 }, ready[4];
	unsigned long readable[32] = { 1 << 3 | 1 << 4 | 1 << 9 };
	timespec_t no_time = { 0 };
	int ends[2];

	CHECK(pipe2, (ends, O_NONBLOCK), "fildes: [3, 4], flags: NONBLOCK");
	CHECK(write, (4, "x", 1), "fd: " PIPE(4) ", buf: 'x', count: 1");
	CHECK(ppoll, (polled, 2, &no_time, NULL, 8), "ufds: [{ .fd: " PIPE(3) ", .events: IN|PRI, "
	      ".revents: IN }, { .fd: -1, .events: OUT, .revents: 0 }], nfds: 2, tsp: " NO_TIME
	      ", sigsetsize: 8) = 1");
	CHECK(pselect6, (5, readable),
	      "n: 5, inp: [" PIPE(3) ", " PIPE(4) "] => [" PIPE(3) "]) = 1");
	CHECK(epoll_create1, (EPOLL_CLOEXEC), "flags: CLOEXEC) = 5");
	CHECK(epoll_ctl, (5, EPOLL_CTL_ADD, 3, &wanted), "epfd: " EPOLL ", op: ADD, fd: " PIPE(3)
	      ", event: { .events: IN|ET, .data: 0xabcdef012345 }");
	CHECK(epoll_pwait, (5, ready, 4, -1), "epfd: " EPOLL
	      ", events: [{ .events: IN, .data: 0xabcdef012345 }], maxevents: 4, timeout: -1) = 1");
	CHECK(epoll_pwait, (5, ready, 4), "epfd: " EPOLL ", events: [], maxevents: 4) = 0");
	CHECK(splice, (3, NULL, 99, NULL, 1, 2), "fd_in: " PIPE(3) ", fd_out: 99, len: 1, "
	      "flags: NONBLOCK) = -1 EBADF (Bad file descriptor)");
	CHECK(eventfd2, (7, O_NONBLOCK), "count: 7, flags: NONBLOCK) = 6");
	CHECK(inotify_add_watch, (99, ".", IN_CREATE | IN_ONLYDIR),
	      "fd: 99, pathname: '.', mask: CREATE|ONLYDIR) = -1 EBADF (Bad file descriptor)");
	CHECK(close_range, (3, 6), "fd: 3, max_fd: 6");
}

static void check_futexes(void)
{
	timespec_t timeout = { 1, 2 };
	int word = 0, other = 0;

	CHECK(futex, (&word, FUTEX_WAKE_PRIVATE, 1, 4, 5, 6),
	      "uaddr: %x, op: WAKE|PRIVATE_FLAG, val: 1", &word);
	CHECK(futex, (&word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 9, &timeout, 5, -1),
	      "uaddr: %x, op: WAIT_BITSET|CLOCK_REALTIME, val: 9, "
	      "utime: { .tv_sec: 1, .tv_nsec: 2 }, val3: MATCH_ANY) = "
	      "-1 EAGAIN (Resource temporarily unavailable)", &word);
	CHECK(futex, (&word, FUTEX_REQUEUE, 1, 2, &other),
	      "uaddr: %x, op: REQUEUE, val: 1, utime: 2, uaddr2: %x", &word, &other);
	CHECK(set_robust_list, (&word, 3 * sizeof(long)),
	      "head: %x, len: %d", &word, 3 * sizeof(long));
}

static void check_clocks(void)
{
	timespec_t now, brief = { 0, 1000 }, period[] = { { 1, 2 }, { 3000, 4 } };
	timeval_t day, never[2] = { { 0 } };
	int timer;

	CHECK(clock_gettime, (CLOCK_MONOTONIC, &now), "which_clock: MONOTONIC, "
	      "tp: { .tv_sec: %d, .tv_nsec: %d }", now.tv_sec, now.tv_nsec);
	CHECK(clock_getres, (CLOCK_REALTIME, &now), "which_clock: REALTIME, "
	      "tp: { .tv_sec: 0, .tv_nsec: %d }", now.tv_nsec);
	CHECK(gettimeofday, (&day), "tv: { .tv_sec: %d, .tv_usec: %d }", day.tv_sec, day.tv_usec);
	CHECK(nanosleep, (&brief, &now), "rqtp: { .tv_sec: 0, .tv_nsec: 1000 }, rmtp: %x", &now);
	CHECK(clock_nanosleep, (CLOCK_BOOTTIME, TIMER_ABSTIME, &brief),
	      "which_clock: BOOTTIME, flags: ABSTIME, rqtp: { .tv_sec: 0, .tv_nsec: 1000 }");
	CHECK(setitimer, (ITIMER_PROF, never), "which: PROF, value: { .it_interval: "
	      "{ .tv_sec: 0, .tv_usec: 0 }, .it_value: { .tv_sec: 0, .tv_usec: 0 } }");
	CHECK(timer_create, (CLOCK_MONOTONIC, NULL, &timer),
	      "which_clock: MONOTONIC, created_timer_id: [%d]", (long)timer);
	CHECK(timerfd_create, (CLOCK_MONOTONIC, O_CLOEXEC), "clockid: MONOTONIC, flags: CLOEXEC");
	CHECK(timerfd_settime, (3, 0, period), "ufd: " TIMER ", utmr: { .it_interval: "
	      "{ .tv_sec: 1, .tv_nsec: 2 }, .it_value: { .tv_sec: 3000, .tv_nsec: 4 } }");
	CHECK(close, (3), "fd: " TIMER);
}

void check_waiting(void)
{
	check_polls();
	check_futexes();
	check_clocks();
}
