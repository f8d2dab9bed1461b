// SPDX-License-Identifier: GPL-2.0-or-later
// A process to attach to, which obeys one command a line and answers each with "done":
//	spin NAME	renames itself, and works until the next command
//	sleep		stops working
//	read		as spin, but in the kernel
//	thread NAME	starts a thread that takes that name, and works for ever
//	run PROGRAM	starts a child that executes it, with an argument of 600000
//	brief COUNT	starts that many short-lived children, each with a name and generated
//			code of its own
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))
#define CHILDREN_AT_ONCE 50

KEEP void in_main_thread(void)
{
	for (volatile int turns = 0; turns < 1000000; turns++)
		;
}

KEEP void *in_new_thread(void *name)
{
	prctl(PR_SET_NAME, name);
	for (volatile unsigned turns = 0;; turns++)
		;
}

static void read_zeroes(void)
{
	static char zeroes[1 << 20];
	int fd = open("/dev/zero", O_RDONLY);

	if (read(fd, zeroes, sizeof(zeroes)) < 0)
		exit(1);
	close(fd);
}

static void start_brief_children(long count)
{
	static long started;

	while (count--) {
		char name[32];

		snprintf(name, sizeof(name), "brief-%ld", started++);
		if (!fork()) {
			prctl(PR_SET_NAME, name);
			_exit(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
				   0) == MAP_FAILED);
		}
		// Waiting for each in turn would be slow on a busy machine.
		while (count % CHILDREN_AT_ONCE == 0 && wait(NULL) > 0)
			;
	}
}

int main(void)
{
	void (*activity)(void) = NULL;
	char line[4096];
	pthread_t thread;

	setbuf(stdin, NULL);
	setbuf(stdout, NULL);
	puts("done");
	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line;
		const char *verb = strsep(&rest, " \n"), *word = strsep(&rest, "\n");

		if (!strcmp(verb, "spin") && !prctl(PR_SET_NAME, word))
			activity = in_main_thread;
		else if (!strcmp(verb, "read"))
			activity = read_zeroes;
		else if (!strcmp(verb, "thread"))
			pthread_create(&thread, NULL, in_new_thread, strdup(word));
		else if (!strcmp(verb, "run") && !fork())
			_exit(execl(word, word, "600000", NULL));
		else if (!strcmp(verb, "brief"))
			start_brief_children(atol(word));
		else if (!strcmp(verb, "sleep"))
			activity = NULL;
		puts("done");
		while (activity && !poll(&(struct pollfd){ .events = POLLIN }, 1, 0))
			activity();
	}
	return 0;
}
