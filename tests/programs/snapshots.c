// SPDX-License-Identifier: GPL-2.0-or-later
// Prints its mappings, then its registers and stack at known places, as the kernel would sample
// them. On x86-64 that is after every instruction of `outer`; on AArch64, at each breakpoint.
// Usage: snapshots > FILE
#define _GNU_SOURCE
#include <alloca.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))
#define STACK_COPY 16384
#define OWN_RESTORER 0x04000000

static const char *stack_top;
static volatile long sink;

#ifdef __x86_64__
#define SNAPSHOT()
// In the order of perf_event's numbers, without the flags and segments.
static const int sampled[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
			       REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
			       REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };

// Prints the registers, and returns the stack pointer.
static const char *take_registers(mcontext_t *context)
{
	for (size_t i = 0; i < sizeof(sampled) / sizeof(*sampled); i++)
		printf(" %llx", context->gregs[sampled[i]]);
	return (const char *)context->gregs[REG_RSP];
}

__asm__(".text\n"
	".type start_stepping, @function\n"
	"start_stepping: .cfi_startproc\n"
	"pushf; .cfi_adjust_cfa_offset 8; orl $0x100, (%rsp); popf; .cfi_adjust_cfa_offset -8\n"
	"ret; .cfi_endproc\n"
	".type stop_stepping, @function\n"
	"stop_stepping: .cfi_startproc\n"
	"pushf; .cfi_adjust_cfa_offset 8; andl $~0x100, (%rsp); popf; .cfi_adjust_cfa_offset -8\n"
	"ret; .cfi_endproc\n"
	// Keeps a frame pointer, and has no call frame information.
	".type bare, @function\n"
	"bare: push %rbp; mov %rsp, %rbp; sub $32, %rsp; call *%rdi; leave; ret\n");
void start_stepping(void);
void stop_stepping(void);

static void handle(int number, void (*handler)(int))
{
	signal(number, handler);
}
#else
#define SNAPSHOT() __asm__ volatile("brk #0" ::: "memory")
#define start_stepping()
#define stop_stepping()

static const char *take_registers(mcontext_t *context)
{
	for (int i = 0; i < 31; i++)
		printf(" %llx", context->regs[i]);
	printf(" %llx %llx", context->sp, context->pc);
	context->pc += 4;
	return (const char *)context->sp;
}

// Like the kernel's own, the signal trampoline has no call frame information.
__asm__(".text\n"
	".type restorer, @function\n"
	"restorer: nop\n"
	".globl return_from_signal\n"
	"return_from_signal: mov x8, #139; svc #0\n"
	".type bare, @function\n"
	"bare: stp x29, x30, [sp, #-48]!; mov x29, sp; blr x0; ldp x29, x30, [sp], #48; ret\n");
void return_from_signal(void);

static void handle(int number, void (*handler)(int))
{
	unsigned long action[] = { (long)handler, OWN_RESTORER, (long)return_from_signal, 0 };

	syscall(SYS_rt_sigaction, number, action, NULL, sizeof(long));
}
#endif

void bare(void (*callback)(void));

static void print_snapshot(int number, siginfo_t *info, void *context)
{
	printf("snapshot");
	const char *stack = take_registers(&((ucontext_t *)context)->uc_mcontext);
	long size = stack_top - stack < STACK_COPY ? stack_top - stack : STACK_COPY;

	printf(" %lx\n", size);
	fwrite(stack, 1, size, stdout);
}

static int print_mappings(struct dl_phdr_info *object, size_t size, void *program)
{
	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		const char *path = *object->dlpi_name ? object->dlpi_name : program;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			printf("mapping %lx %lx %lx %s\n", object->dlpi_addr + segment->p_vaddr,
			       segment->p_memsz, segment->p_offset, *path == '/' ? path : "[vdso]");
	}
	return 0;
}

KEEP static void leaf(void)
{
	SNAPSHOT();
	sink++;
}

KEEP static int compare(const void *a, const void *b)
{
	leaf();
	return *(const int *)a - *(const int *)b;
}

// Its frame can be found only through the frame pointer, or a copy of the old stack pointer.
KEEP static void realigned(long size)
{
	volatile _Alignas(64) char aligned[64];
	volatile char *variable = alloca(size);

	variable[0] = aligned[0] = 1;
	SNAPSHOT();
	leaf();
	sink += variable[0] + aligned[0];
}

KEEP static void handler(int number)
{
	start_stepping();
	leaf();
	sink++;
}

KEEP static void callback(void)
{
	start_stepping();
	leaf();
	stop_stepping();
	sink++;
}

KEEP static void large_frame(void)
{
	volatile char large[70000];

	large[0] = 1;
	callback();
	sink += large[0];
}

KEEP static void outer(void)
{
	int numbers[] = { 2, 1 };
	struct timespec now;

	start_stepping();
	leaf();
	realigned(100);
	qsort(numbers, 2, sizeof(int), compare);
	// Not the time: stepped this slowly, the vDSO could retry reading that for ever.
	clock_getres(CLOCK_MONOTONIC, &now);
	stop_stepping();
	raise(SIGUSR1);
	bare(callback);
	large_frame();
	// Keeps a frame pointer, which on AArch64 is the only way on from `bare`.
	sink += (long)__builtin_frame_address(0);
}

int main(int argc, char **argv)
{
	static char trap_stack[1 << 16];
	struct sigaction trap = { .sa_sigaction = print_snapshot,
				  .sa_flags = SA_SIGINFO | SA_ONSTACK };

	stack_top = (const char *)argv;
	dl_iterate_phdr(print_mappings, argv[0]);
	sigaltstack(&(stack_t){ .ss_sp = trap_stack, .ss_size = sizeof(trap_stack) }, NULL);
	sigaction(SIGTRAP, &trap, NULL);
	handle(SIGUSR1, handler);
	outer();
	return 0;
}
