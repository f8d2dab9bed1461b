// SPDX-License-Identifier: GPL-2.0-or-later
// Processes, signals and memory. The program is to be named "calls".
#include <linux/mman.h>
#include <linux/prctl.h>
#include <linux/resource.h>
#include <linux/sched.h>
#include <linux/signal.h>
#include <linux/utsname.h>
#include <linux/wait.h>

#include "harness.h"

#define TASK "%d (calls)"

// clang-format off
static void check_memory(void)
{
#if IS_64_BIT
	long start = CHECK(mmap, (0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS),
			   "len: 131072, prot: READ|WRITE, flags: PRIVATE|ANONYMOUS) = %x", result);

	CHECK(mmap, (0, 1, PROT_NONE, MAP_SHARED, 99, 0x10000), "len: 1, prot: NONE, "
	      "flags: SHARED, fd: 99, off: 0x10000) = -1 EBADF (Bad file descriptor)");
#else
	long start = CHECK(mmap2, (0, 1 << 17, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1),
			   "len: 131072, prot: READ, flags: PRIVATE|ANONYMOUS) = %x", result);
#endif
	CHECK(mprotect, (start, 4096, PROT_READ), "start: %x, len: 4096, prot: READ", start);
	CHECK(madvise, (start, 4096, MADV_DONTNEED),
	      "start: %x, len_in: 4096, behavior: MADV_DONTNEED", start);
	CHECK(msync, (start, 4096, MS_SYNC), "start: %x, len: 4096, flags: SYNC", start);
	CHECK(munlock, (start, 4096), "start: %x, len: 4096", start);
	CHECK(mremap, (start, 1 << 17, 4096, MREMAP_MAYMOVE, 77),
	      "addr: %x, old_len: 131072, new_len: 4096, flags: MAYMOVE) = %x", start, start);
	CHECK(munmap, (start, 4096), "addr: %x, len: 4096", start);
	CHECK(brk, (0), ") = %x", result);
}

static void check_signals(long self)
{
	unsigned long long some = 1 << (SIGUSR1 - 1) | 1ULL << 40, all = ~2ULL, old;
	struct { long handler, flags, restorer; unsigned mask[2]; } was, ignore = {
		1, SA_RESTART | SA_NODEFER, 0, { 1 << (SIGHUP - 1) } };
	int info[32];

	CHECK(rt_sigaction, (SIGUSR2, &ignore, &was, 8), "sig: USR2, "
	      "act: { .sa_handler: IGN, .sa_mask: [HUP], .sa_flags: RESTART|NODEFER }, "
	      "oact: { .sa_handler: DFL, .sa_mask: [], .sa_flags: 0 }, sigsetsize: 8");
	CHECK(rt_sigprocmask, (SIG_SETMASK, &all, NULL, 8),
	      "how: SETMASK, nset: ~[INT], sigsetsize: 8");
	CHECK(rt_sigprocmask, (SIG_BLOCK, &some, &old, 8),
	      "how: BLOCK, nset: [USR1, 41], oset: ~[INT, KILL, STOP], sigsetsize: 8");
	CHECK(kill, (self, SIGUSR1), "pid: " TASK ", sig: USR1", self);
	CHECK(rt_sigpending, (&old, 8), "uset: [USR1], sigsetsize: 8");
	CHECK(rt_sigtimedwait, (&some, info, NULL, 8), "uthese: [USR1, 41], "
	      "uinfo: { .si_signo: USR1, .si_code: USER }, sigsetsize: 8) = USR1");
	CHECK(tgkill, (self, self, SIGUSR2),
	      "tgid: " TASK ", pid: " TASK ", sig: USR2", self, self);
	CHECK(sigaltstack, (NULL, info), "uoss: { .ss_sp: 0, .ss_flags: DISABLE, .ss_size: 0 }");
	CHECK(signalfd4, (-1, &some, 8), "ufd: -1, user_mask: [USR1, 41], sizemask: 8) = 3");
	CHECK(close, (3), "fd: 3<anon_inode:[signalfd]>");
}

static void check_settings(void)
{
	struct rlimit64 limit = { 100, 200 }, backwards = { RLIM64_INFINITY, 1 };
	struct rlimit narrow;
	struct rusage usage;
	struct new_utsname names;
	unsigned long cpus[2] = { 1 << 0 | 1 << 5 };
	int priority = 0;
	char name[16];

	CHECK(prlimit64, (0, RLIMIT_NOFILE, &limit),
	      "resource: NOFILE, new_rlim: { .rlim_cur: 100, .rlim_max: 200 }");
	CHECK(prlimit64, (0, RLIMIT_CPU, &backwards), "resource: CPU, "
	      "new_rlim: { .rlim_cur: INFINITY, .rlim_max: 1 }) = -1 EINVAL (Invalid argument)");
	CHECK(getrlimit, (RLIMIT_NOFILE, &narrow),
	      "resource: NOFILE, rlim: { .rlim_cur: 100, .rlim_max: 200 }");
	CHECK(getrusage, (RUSAGE_CHILDREN, &usage), "who: CHILDREN, ru: { .ru_utime: "
	      "{ .tv_sec: 0, .tv_usec: 0 }, .ru_stime: { .tv_sec: 0, .tv_usec: 0 } }");
	CHECK(uname, (&names), "name: { .sysname: 'Linux', .nodename: '%s', .release: '%s' }",
	      names.nodename, names.release);
	CHECK(prctl, (PR_GET_NAME, name, 3, 4, 5), "option: GET_NAME, arg2: 'calls'");
	CHECK(prctl, (PR_SET_PDEATHSIG, SIGKILL), "option: SET_PDEATHSIG, arg2: KILL");
	CHECK(prctl, (PR_SET_NO_NEW_PRIVS, 1), "option: SET_NO_NEW_PRIVS, arg2: 1");
	CHECK(sched_setaffinity, (-1, 8, cpus),
	      "pid: -1, len: 8, user_mask_ptr: [0, 5]) = -1 ESRCH (No such process)");
	CHECK(sched_setscheduler, (0, SCHED_BATCH | SCHED_RESET_ON_FORK, &priority),
	      "policy: BATCH|RESET_ON_FORK, param: { .sched_priority: 0 }");
	CHECK(sched_getscheduler, (0), ") = BATCH|RESET_ON_FORK");
	CHECK(sched_yield, (0), "");
	CHECK(getpriority, (PRIO_PROCESS), "which: PROCESS");
	CHECK(getuid, (0), "");
	CHECK(getegid, (0), "");
	CHECK(setresuid, (-1, -1, -1), "ruid: -1, euid: -1, suid: -1");
	CHECK(getrandom, (name, 0, 1), "ubuf: '', flags: NONBLOCK");
	CHECK(unshare, (CLONE_FILES), "unshare_flags: FILES");
}

static long start_child(int signal)
{
	if (CHECK(clone, (CLONE_FS | SIGCHLD), "clone_flags: FS|SIGCHLD) = " TASK, result))
		return result;
	raw_call(__NR_kill, SIX_WORDS(raw_call(__NR_getpid, SIX_WORDS(0)), signal));
	return raw_call(__NR_exit, SIX_WORDS(42));
}

static void check_children(void)
{
	const char *argv[] = { "a b", "", "0123456789abcdefghijklmnopqrstuv",
			       "0123456789abcdefghijklmnopqrstuvw", NULL };
	long child = start_child(0);
	int status, info[32];

	CHECK(waitid, (P_PID, child, info, WEXITED | WNOWAIT), "which: PID, upid: %d, infop: "
	      "{ .si_code: EXITED, .si_pid: " TASK ", .si_status: 42 }, options: EXITED|NOWAIT",
	      child, child);
	CHECK(wait4, (-1, &status), "upid: -1, stat_addr: { .exit_code: 42 }) = " TASK, child);
	child = start_child(SIGSTOP);
	CHECK(wait4, (-1, &status, WUNTRACED),
	      "upid: -1, stat_addr: { .stopped_by: STOP }, options: UNTRACED) = " TASK, child);
	CHECK(wait4, (-1, &status, WNOHANG),
	      "upid: -1, stat_addr: %x, options: NOHANG) = 0", &status);
	CHECK(kill, (child, SIGKILL), "pid: " TASK ", sig: KILL", child);
	CHECK(wait4, (-1, &status, __WALL),
	      "upid: -1, stat_addr: { .killed_by: KILL }, options: ALL) = " TASK, child);
	CHECK(execve, ("none", argv, argv + 4), "filename: 'none', argv: ['a b', '', "
	      "'0123456789abcdefghijklmnopqrstuv', '0123456789abcdefghijklmnopqrstuv'...], "
	      "envp: %x) = -1 ENOENT (No such file or directory)", argv + 4);
}

void check_processes(void)
{
	long self = CHECK(getpid, (0), ") = " TASK, result);

	CHECK(gettid, (0), ") = " TASK, self);
	check_memory();
	check_signals(self);
	check_settings();
	check_children();
}
