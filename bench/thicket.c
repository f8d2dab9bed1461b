// SPDX-License-Identifier: GPL-2.0-or-later
// Wanders at random among 512 functions, so that nearly every sample has a stack of its own.
// Usage: thicket SECONDS_OF_CPU FRAMES_THAT_ALL_STACKS_SHARE
#include <stdlib.h>
#include <time.h>

#define FRAMES_OF_A_WALK 24
#define TURNS_AT_THE_END 3000

#define EIGHT(each, n) \
	each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define SIXTY_FOUR(each, n) \
	EIGHT(each, n##0)   \
	EIGHT(each, n##1)   \
	EIGHT(each, n##2)   \
	EIGHT(each, n##3) EIGHT(each, n##4) EIGHT(each, n##5) EIGHT(each, n##6) EIGHT(each, n##7)
#define ALL(each)            \
	SIXTY_FOUR(each, 00) \
	SIXTY_FOUR(each, 01) \
	SIXTY_FOUR(each, 02) \
	SIXTY_FOUR(each, 03) \
	SIXTY_FOUR(each, 04) SIXTY_FOUR(each, 05) SIXTY_FOUR(each, 06) SIXTY_FOUR(each, 07)

#define DECLARE(n) static void step_##n(int left);
#define LIST(n) step_##n,
ALL(DECLARE)
static void (*const steps[])(int left) = { ALL(LIST) };

// Each function has four callees, of which the first are the likelier.
static inline __attribute__((always_inline)) void step(int number, int left)
{
	if (left)
		steps[(number * 5 + 1 + __builtin_ctzl(random() | 8)) % 512](left - 1);
	for (volatile int turn = 0; !left && turn < TURNS_AT_THE_END; turn++)
		;
}

#define DEFINE(n)                      \
	static void step_##n(int left) \
	{                              \
		step(n, left);         \
	}
ALL(DEFINE)

static void descend(long seconds, long frames)
{
	if (frames)
		descend(seconds, frames - 1);
	while (!frames && clock() < seconds * CLOCKS_PER_SEC)
		steps[0](FRAMES_OF_A_WALK);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	descend(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
	return 0;
}
