// SPDX-License-Identifier: GPL-2.0-or-later
// Spins in `hot` at the end of an awkward stack.
// Usage: deep {recursion | large | signal | generated} [MILLISECONDS of CPU time]
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define KEEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static long milliseconds;

KEEP void hot(void)
{
	// NOLINTNEXTLINE(bugprone-signal-handler): clock() is only a system call.
	while (clock() < milliseconds * (CLOCKS_PER_SEC / 1000))
		for (volatile int i = 0; i < 300000; i++)
			continue;
}

KEEP void recurse(int depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		hot();
}

KEEP void have_large_frame(void)
{
	char large[70000];

	memset(large, 1, sizeof(large));
	__asm__ volatile("" : : "r"(large) : "memory");
	hot();
}

KEEP void handle(int number)
{
	hot();
}

// Code with a frame pointer and no unwind table, as a JIT compiler makes. It calls its argument.
KEEP void call_generated(void)
{
#ifdef __x86_64__
	// push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3 };
#else
	// stp x29, x30, [sp, #-16]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #16; ret
	static const unsigned code[] = { 0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd,
					 0xd65f03c0 };
#endif
	char *page = mmap(NULL, sizeof(code), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(page, code, sizeof(code));
	__builtin___clear_cache(page, page + sizeof(code));
	((void (*)(void (*)(void)))page)(hot);
}

int main(int argc, char **argv)
{
	milliseconds = argc > 2 ? atol(argv[2]) : 200;
	signal(SIGUSR1, handle);
	if (!strcmp(argv[1], "recursion"))
		recurse(1000);
	else if (!strcmp(argv[1], "large"))
		have_large_frame();
	else if (!strcmp(argv[1], "signal"))
		raise(SIGUSR1);
	else
		call_generated();
	return 0;
}
