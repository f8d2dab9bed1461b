// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness.h"

#include <stdarg.h>

long result;

static char lines[1 << 16];
static size_t size;

long raw_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
#elif defined(__i386__)
	__asm__ volatile(
		"push %6; push %%ebp; mov 4(%%esp), %%ebp; int $0x80; pop %%ebp; add $4, %%esp"
		: "+a"(number)
		: "b"(a), "c"(b), "d"(c), "S"(d), "D"(e), "g"(f)
		: "memory");
	return number;
#else
	register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
			 x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e,
			 x5 __asm__("x5") = f;

	__asm__ volatile("svc 0"
			 : "+r"(x0)
			 : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
			 : "memory");
	return x0;
#endif
}

// The compiler calls these two by itself.
void *memset(void *to, int byte, size_t count)
{
	for (volatile char *next = to; count--;)
		*next++ = (char)byte;
	return to;
}

void *memcpy(void *to, const void *from, size_t count)
{
	for (size_t i = 0; i < count; i++)
		((volatile char *)to)[i] = ((const char *)from)[i];
	return to;
}

static void put(const char *string)
{
	while (*string)
		lines[size++] = *string++;
}

static void put_digits(unsigned long value, unsigned base)
{
	if (value >= base)
		put_digits(value / base, base);
	lines[size++] = "0123456789abcdef"[value % base];
}

static void put_signed(long value)
{
	put(value < 0 ? "-" : "");
	put_digits(value < 0 ? -value : value, 10);
}

void expect(const char *name, const char *format, ...)
{
	int has_result = 0;
	va_list values;

	va_start(values, format);
	put(name);
	put("(");
	for (const char *next = format; *next; next++) {
		has_result |= next[0] == ')' && next[1] == ' ' && next[2] == '=';
		if (*next != '%') {
			lines[size++] = (char)(*next == '\'' ? '"' : *next);
		} else if (*++next == 'd') {
			put_signed(va_arg(values, long));
		} else if (*next == 'x') {
			put("0x");
			put_digits(va_arg(values, unsigned long), 16);
		} else {
			put(va_arg(values, const char *));
		}
	}
	va_end(values);
	if (!has_result) {
		put(") = ");
		put_signed(result);
	}
	put("\n");
}

#ifndef __aarch64__
__attribute__((force_align_arg_pointer))
#endif
void _start(void)
{
	CHECK(close_range, (3, -1), "fd: 3, max_fd: 4294967295");
	check_files();
	check_sockets();
	check_waiting();
	check_x86();
	check_processes();
	raw_call(__NR_write, SIX_WORDS(1, lines, size));
	raw_call(__NR_exit_group, SIX_WORDS(0));
}
