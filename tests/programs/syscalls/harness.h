// SPDX-License-Identifier: GPL-2.0-or-later
// A program that makes system calls and prints the line that a tracer should show for each. It has
// no C library, so it builds for every ABI and makes no calls but these.
#pragma once

#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <linux/time_types.h>
#include <linux/uio.h>
#include <stddef.h>

#define IS_64_BIT (__SIZEOF_LONG__ == 8)

// A 64-bit argument.
#if IS_64_BIT
#define WIDE(value) (value)
#else
#define WIDE(value) (unsigned)(value), (unsigned)((unsigned long long)(value) >> 32)
#endif

#define WORDS(a, b, c, d, e, f, ...) \
	(long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)
#define SIX_WORDS(...) WORDS(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

// Makes a call, then expects its arguments to be shown as a format says. The format takes %d for a
// long, %x for an address and %s, and has ' for ". It goes on with ") = " unless the result is a
// plain number.
#define CHECK(name, arguments, ...) \
	(result = raw_call(__NR_##name, SIX_WORDS arguments), expect(#name, __VA_ARGS__), result)

// Not readable in any ABI.
#define BAD_ADDRESS 0x10

typedef struct __kernel_old_timespec timespec_t;
typedef struct __kernel_old_timeval timeval_t;

extern long result;

long raw_call(long number, long a, long b, long c, long d, long e, long f);
void expect(const char *name, const char *format, ...);

// Each leaves only the descriptors 0 to 2 open.
void check_files(void);
void check_sockets(void);
void check_processes(void);
void check_waiting(void);
void check_x86(void);
