// SPDX-License-Identifier: GPL-2.0-or-later
// Each kind of thing that an instruction can refer to.
#include <stdio.h>

#define KEEP __attribute__((noinline))

volatile long counter;
volatile long table[8] = { 1 };
void (*volatile hook)(void);

KEEP void callee(void)
{
	counter++;
}

KEEP int caller(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		callee();
		if (table[2])
			puts("table");
	}
	if (hook)
		hook();
	return rounds;
}

int main(int argc, char **argv)
{
	return caller(argc) - argc;
}
