// SPDX-License-Identifier: GPL-2.0-or-later
// A process to attach to. Two named threads spin, each in a function of its own, beside any number
// that sleep. It prints the spinners' ids once all have started, and exits when its input ends.
// Usage: spinners [SLEEPERS]
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SLEEPER_STACK_SIZE (256 * 1024)

static sem_t started;

static void announce(const char *name)
{
	pthread_setname_np(pthread_self(), name);
	printf("%d ", gettid());
	sem_post(&started);
}

void *spin_left(void *unused)
{
	announce("left");
	for (volatile unsigned turns = 0;;)
		turns += 1;
}

void *spin_right(void *unused)
{
	announce("right) (x");
	for (volatile unsigned turns = 0;;)
		turns += 2;
}

static void *sleep_for_ever(void *unused)
{
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, SLEEPER_STACK_SIZE);
	for (int sleepers = argc > 1 ? atoi(argv[1]) : 0; sleepers > 0; sleepers--) {
		if (pthread_create(&thread, &small, sleep_for_ever, NULL))
			return 1;
	}
	sem_init(&started, 0, 0);
	pthread_create(&thread, NULL, spin_left, NULL);
	sem_wait(&started);
	pthread_create(&thread, NULL, spin_right, NULL);
	sem_wait(&started);
	puts("");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
