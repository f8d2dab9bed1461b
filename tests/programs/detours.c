// SPDX-License-Identifier: GPL-2.0-or-later
// Spends its time at a place that is hard to name or to unwind from. main calls mid, which calls
// the function named on the command line until 100 ms of CPU time have gone.
// Usage: detours FUNCTION
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))
#define ROUNDS 20000

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void spin(unsigned long rounds)
{
	while (rounds--)
		sink = sink * 3 + 1;
}

KEEP static void read_clock(void)
{
	struct timespec now;

	for (int i = 0; i < ROUNDS; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

KEEP static void call_kernel(void)
{
	for (int i = 0; i < ROUNDS; i++)
		sink += getppid();
}

KEEP static void handler(int number)
{
	spin(100 * ROUNDS);
}

KEEP static void take_signal(void)
{
	signal(SIGUSR1, handler);
	sink += raise(SIGUSR1);
}

KEEP static int compare(const void *a, const void *b)
{
	spin(ROUNDS);
	return *(const char *)a - *(const char *)b;
}

KEEP static void sort(void)
{
	char letters[] = "thequickbrownfoxjumpsoverthelazydog";

	qsort(letters, strlen(letters), 1, compare);
	sink += letters[0];
}

KEEP static void leaf(void)
{
	spin(100 * ROUNDS);
}

KEEP static void large_frame(void)
{
	volatile char large[70000];

	large[0] = 1;
	leaf();
	sink += large[0];
}

// The loop is not much more than the stub.
KEEP static void call_library(void)
{
	for (int i = 0; i < 100 * ROUNDS; i++)
		sink = labs(i);
}

KEEP __attribute__((cold)) static void complain(void)
{
	sink++;
}

// gcc moves the branch to a part of its own, go_cold.cold.
KEEP static void go_cold(void)
{
	if (sink != 42) {
		complain();
		spin(100 * ROUNDS);
	}
	sink++;
}

KEEP static void aliased_locally(void)
{
	spin(100 * ROUNDS);
}

void aliased(void) __attribute__((alias("aliased_locally")));
void aliased_weakly(void) __attribute__((weak, alias("aliased_locally")));

KEEP static long chosen_variant(long value)
{
	return value;
}

__attribute__((used)) static long (*choose_variant(void))(long)
{
	return chosen_variant;
}

long indirect(long value) __attribute__((ifunc("choose_variant")));

KEEP static void call_indirect(void)
{
	for (int i = 0; i < 100 * ROUNDS; i++)
		sink = indirect(i);
}

KEEP static void mid(void (*function)(void))
{
	clock_t end = clock() + CLOCKS_PER_SEC / 10;

	while (clock() < end)
		function();
}

#define NAMED(function)             \
	{                           \
#function, function \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*function)(void);
	} detours[] = { NAMED(read_clock), NAMED(call_kernel), NAMED(take_signal),
			NAMED(sort),	   NAMED(large_frame), NAMED(call_library),
			NAMED(go_cold),	   NAMED(aliased),     NAMED(call_indirect) };

	for (size_t i = 0; argc > 1 && i < sizeof(detours) / sizeof(*detours); i++)
		if (!strcmp(argv[1], detours[i].name))
			mid(detours[i].function);
	return 0;
}
