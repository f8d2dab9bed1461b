// SPDX-License-Identifier: GPL-2.0-or-later
// Keeps refilling its stack with noise, so that copies of it do not compress.
#include <stdint.h>
#include <time.h>

#define WORDS 4096

int main(void)
{
	volatile uint64_t noise[WORDS];
	uint64_t state = 1;

	while (clock() < CLOCKS_PER_SEC / 5) {
		for (int i = 0; i < 100 * WORDS; i++) {
			state = state * 6364136223846793005UL + 1;
			noise[i % WORDS] = state ^ (state >> 29);
		}
	}
	// NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): the loop has filled it.
	return !noise[0];
}
