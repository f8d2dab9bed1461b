// SPDX-License-Identifier: GPL-2.0-or-later
// traced SCENE [COUNT]: plays one of the scenes that the tests of trace watch.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE 4096

static void check(int condition)
{
	if (!condition)
		abort();
}

static pid_t spawn(void (*child)(void))
{
	pid_t pid = fork();

	if (!pid) {
		child();
		_exit(0);
	}
	return pid;
}

static void await_state(pid_t pid, char wanted)
{
	char path[64], line[512];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	for (;; usleep(1000)) {
		FILE *file = fopen(path, "r");

		check(file && fgets(line, sizeof(line), file));
		fclose(file);
		if (strrchr(line, ')')[2] == wanted)
			return;
	}
}

// A copy in a mapping that has never been touched, so that its page is not present.
static const char *untouched(const char *string)
{
	int fd = memfd_create("string", MFD_CLOEXEC);

	check(write(fd, string, strlen(string) + 1) > 0);
	return mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
}

static void untouched_memory(int count)
{
	char *words[] = { (char *)untouched("first"), (char *)untouched("second"), NULL };

	check(access(untouched("/no/such/file"), F_OK));
	execv(untouched("/bin/true"), words);
}

static void do_nothing(int number)
{
}

static void read_from_0(void)
{
	char buffer[8];

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
		  NULL);
	check(read(0, buffer, sizeof(buffer)) == 2);
}

static void restarted_read(int count)
{
	int ends[2];

	check(!pipe(ends) && dup2(ends[0], 0) == 0);
	pid_t child = spawn(read_from_0);

	await_state(child, 'S');
	kill(child, SIGUSR1);
	await_state(child, 'S');
	check(write(ends[1], "hi", 2) == 2);
	wait(NULL);
}

static void sleep_long(void)
{
	syscall(SYS_nanosleep, &(struct timespec){ .tv_sec = 600 }, NULL);
}

static void resumed_sleep(int count)
{
	pid_t child = spawn(sleep_long);

	await_state(child, 'S');
	kill(child, SIGSTOP);
	await_state(child, 'T');
	kill(child, SIGCONT);
	await_state(child, 'S');
	kill(child, SIGKILL);
	wait(NULL);
}

static void *exec_true(void *unused)
{
	execl("/bin/true", "from a thread", NULL);
	abort();
}

static void exec_from_thread(int count)
{
	pthread_t thread;

	pthread_create(&thread, NULL, exec_true, NULL);
	pthread_join(thread, NULL);
}

// From here on, fsync() marks a descriptor whose name the test checks.
static void *sync_20(void *unused)
{
	fsync(20);
	return NULL;
}

static void exec_sync(void)
{
	execl("/proc/self/exe", "traced", "sync", NULL);
}

static void sync_20_and_21(int count)
{
	fsync(20);
	fsync(21);
}

static void inherited_descriptor(int count)
{
	pthread_t thread;

	check(dup2(0, 20) == 20 && dup3(0, 21, O_CLOEXEC) == 21);
	fsync(21);
	pthread_create(&thread, NULL, sync_20, NULL);
	pthread_join(thread, NULL);
	spawn(exec_sync);
	wait(NULL);
	close(20);
	fsync(20);
}

static void sync_and_print(int fd)
{
	char path[64], name[PAGE] = "";

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	check(readlink(path, name, sizeof(name) - 1) > 0);
	printf("%d<%s>\n", fd, name);
	fsync(fd);
}

static void every_kind_of_descriptor(int count)
{
	int ends[2];

	check(!mkdir("folder", 0700) && !symlink("folder", "link") && !pipe(ends));
	int fd = openat(open("link", O_PATH), "../link/file", O_CREAT | O_WRONLY, 0600);

	sync_and_print(fd);
	check(!rename("folder", "moved"));
	sync_and_print(fd);
	check(!unlink("moved/file"));
	sync_and_print(fd);
	sync_and_print(ends[1]);
	sync_and_print(socket(AF_UNIX, SOCK_STREAM, 0));
	sync_and_print(eventfd(0, 0));
	sync_and_print(memfd_create("memory", 0));
	sync_and_print(open("/", O_RDONLY));
	sync_and_print(open("/proc/self/status", O_RDONLY));
}

static void call_getppid(int count)
{
	while (count--)
		syscall(SYS_getppid);
}

static void *call_getppid_once(void *unused)
{
	call_getppid(1);
	return NULL;
}

static void be_child(void)
{
	prctl(PR_SET_NAME, "child");
	call_getppid(1);
}

static void family(int count)
{
	pthread_t thread;

	call_getppid(1);
	pthread_create(&thread, NULL, call_getppid_once, NULL);
	pthread_join(thread, NULL);
	spawn(be_child);
	wait(NULL);
}

static void await_input(void)
{
	check(puts("ready") > 0 && !fflush(stdout));
	getchar();
}

static void family_on_request(int count)
{
	await_input();
	family(count);
}

static void flood_on_request(int count)
{
	await_input();
	call_getppid(count);
	await_input();
}

static void mixed_results(int count)
{
	while (count--) {
		check(!access("/", F_OK));
		check(access("/no/such/file", F_OK));
		check(access("/dev/null/x", F_OK));
	}
	usleep(30000);
}

// Each of these makes a tally of its own.
static void unknown_numbers(int count)
{
	while (count--)
		syscall(100000 + count);
}

static void hostile_text(int count)
{
	prctl(PR_SET_NAME, "a\033[1m\n\"\xff");
	fsync(open("new\nline\033]0;\xff\"", O_CREAT | O_WRONLY, 0600));
}

static __attribute__((noinline)) void touch_page(int count)
{
	volatile char *page =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	page[8] = 1;
	printf("%p\n", (void *)(page + 8));
}

static __attribute__((noinline)) void inner(void)
{
	check(syscall(SYS_getppid) >= 0);
}

static __attribute__((noinline)) void outer(int count)
{
	inner();
	__asm__ volatile("");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(int count);
	} scenes[] = {
		{ "untouched", untouched_memory },
		{ "restart", restarted_read },
		{ "resume", resumed_sleep },
		{ "thread-exec", exec_from_thread },
		{ "sync", sync_20_and_21 },
		{ "inherit", inherited_descriptor },
		{ "kinds", every_kind_of_descriptor },
		{ "getppid", call_getppid },
		{ "family", family },
		{ "family-on-request", family_on_request },
		{ "flood-on-request", flood_on_request },
		{ "mixed", mixed_results },
		{ "unknown", unknown_numbers },
		{ "hostile", hostile_text },
		{ "fault", touch_page },
		{ "stack", outer },
	};

	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1);
			return 0;
		}
	}
	return 2;
}
