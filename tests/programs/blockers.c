// SPDX-License-Identifier: GPL-2.0-or-later
// Sleeps, waits for a mutex, naps many times and spins, and prints the nanoseconds that each took.
// Usage: blockers [MILLISECONDS for each]
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t is_held;
static long milliseconds;

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static void *hold_mutex(void *unused)
{
	pthread_mutex_lock(&mutex);
	pthread_barrier_wait(&is_held);
	usleep(milliseconds * 1000);
	pthread_mutex_unlock(&mutex);
	return unused;
}

KEEP void sleep_once(void)
{
	usleep(2 * milliseconds * 1000);
}

KEEP void wait_for_mutex(void)
{
	pthread_mutex_lock(&mutex);
}

KEEP void nap_often(void)
{
	for (long i = 0; i < milliseconds / 4; i++)
		usleep(4000);
}

KEEP void spin(void)
{
	long long end = now(CLOCK_THREAD_CPUTIME_ID) + milliseconds * 1000000;

	while (now(CLOCK_THREAD_CPUTIME_ID) < end)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void time_call(const char *name, void (*function)(void), clockid_t clock)
{
	long long start = now(clock);

	function();
	printf("%s %lld\n", name, now(clock) - start);
}

int main(int argc, char **argv)
{
	pthread_t holder;

	milliseconds = argc > 1 ? atol(argv[1]) : 300;
	time_call("sleep_once", sleep_once, CLOCK_MONOTONIC);
	pthread_barrier_init(&is_held, NULL, 2);
	pthread_create(&holder, NULL, hold_mutex, NULL);
	pthread_barrier_wait(&is_held);
	time_call("wait_for_mutex", wait_for_mutex, CLOCK_MONOTONIC);
	pthread_join(holder, NULL);
	time_call("nap_often", nap_often, CLOCK_MONOTONIC);
	time_call("spin", spin, CLOCK_THREAD_CPUTIME_ID);
	return 0;
}
