// SPDX-License-Identifier: GPL-2.0-or-later
// Causes known numbers of events: each round faults in a page, calls getppid() and writes
// `watched`. Usage: touch_pages ROUNDS
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

volatile long watched;

int main(int argc, char **argv)
{
	size_t rounds = atol(argv[1]), page = getpagesize(), size = (rounds + 1) * page;
	volatile char *memory =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < rounds; i++) {
		memory[i * page] = 1;
		watched = getppid();
	}
	return 0;
}
