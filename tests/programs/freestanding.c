// SPDX-License-Identifier: GPL-2.0-or-later
// A 32-bit x86 program that needs no 32-bit C library: _start calls mid calls leaf.
#define KEEP __attribute__((noipa))
#define SYS_EXIT 1

static volatile unsigned sink;

KEEP static void leaf(void)
{
	for (int i = 0; i < 100000000; i++)
		sink++;
}

KEEP static void mid(void)
{
	leaf();
	sink++;
}

void _start(void)
{
	mid();
	__asm__ volatile("int $0x80" : : "a"(SYS_EXIT), "b"(0));
}
