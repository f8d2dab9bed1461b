// SPDX-License-Identifier: GPL-2.0-or-later
// main calls mid, which spends three quarters of its time in leaf and a quarter in other_leaf.
// Usage: work [MILLISECONDS of CPU time [EXIT_STATUS]]
#include <stdlib.h>
#include <time.h>

#define KEEP __attribute__((noinline))

static volatile unsigned long sink;

static inline __attribute__((always_inline)) unsigned long helper(unsigned long value)
{
	return (value * 6364136223846793005UL + 1) ^ (value >> 29);
}

static inline __attribute__((always_inline)) void spin(unsigned long rounds)
{
	// A local in memory makes even a leaf function set up a frame.
	volatile unsigned long start = sink;
	unsigned long value = start;

	while (rounds--)
		value = helper(value);
	sink = value;
}

KEEP void leaf(void)
{
	spin(300000);
}

KEEP void other_leaf(void)
{
	spin(100000);
}

KEEP void mid(void)
{
	leaf();
	other_leaf();
	sink++;
}

int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? atol(argv[1]) : 200;

	while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
		mid();
	return argc > 2 ? atoi(argv[2]) : 0;
}
