// SPDX-License-Identifier: GPL-2.0-or-later
// Preloaded into perch or perf, stands in for PMUs that this machine lacks. Each attr that is
// accepted goes into the file $MOCK_LOG, and a clock is opened in its place, never system-wide.
//   MOCK_PRECISION  the highest precise_ip that opens
//   MOCK_OLD_KERNEL refuse what Linux 4.19 refuses
//   MOCK_COUNTERS   the largest group that opens
//   MOCK_ERRNO      fail every open with this
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static long (*real_syscall)(long number, ...);

static int setting(const char *name, int otherwise)
{
	const char *value = getenv(name);

	return value ? atoi(value) : otherwise;
}

static int refusal(const struct perf_event_attr *attr, int group)
{
	static int group_size;

	if (attr->precise_ip > setting("MOCK_PRECISION", 3))
		return EOPNOTSUPP;
	if (setting("MOCK_OLD_KERNEL", 0) &&
	    (attr->read_format & PERF_FORMAT_LOST || attr->ksymbol || attr->bpf_event))
		return EINVAL;
	group_size = group < 0 ? 1 : group_size + 1;
	return group_size > setting("MOCK_COUNTERS", 1000) ? EINVAL : setting("MOCK_ERRNO", 0);
}

static void log_open(const struct perf_event_attr *attr, int cpu, int group)
{
	FILE *log = fopen(getenv("MOCK_LOG"), "a");

	fprintf(log, "%d %d ", cpu, group >= 0);
	for (size_t i = 0; i < sizeof(*attr); i++)
		fprintf(log, "%02x", ((const unsigned char *)attr)[i]);
	fputc('\n', log);
	fclose(log);
}

static long open_event(const struct perf_event_attr *attr, int pid, int cpu, int group, long flags)
{
	struct perf_event_attr stand_in = *attr;
	int code = refusal(attr, group);

	if (code) {
		errno = code;
		return -1;
	}
	log_open(attr, cpu, group);
	if (attr->type != PERF_TYPE_SOFTWARE && attr->type != PERF_TYPE_TRACEPOINT) {
		stand_in.type = PERF_TYPE_SOFTWARE;
		stand_in.config = PERF_COUNT_SW_TASK_CLOCK;
	}
	stand_in.sample_type &= ~PERF_SAMPLE_BRANCH_STACK;
	return real_syscall(SYS_perf_event_open, &stand_in, pid < 0 ? 0 : pid, cpu, group, flags);
}

long syscall(long number, ...)
{
	long words[6];
	va_list arguments;

	va_start(arguments, number);
	for (int i = 0; i < 6; i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	if (!real_syscall)
		real_syscall = dlsym(RTLD_NEXT, "syscall");
	if (number == SYS_perf_event_open)
		return open_event((void *)words[0], words[1], words[2], words[3], words[4]);
	return real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
