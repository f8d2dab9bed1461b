// SPDX-License-Identifier: GPL-2.0-or-later
// Prints its mappings, then its registers and stack as the kernel would sample them, before each
// instruction from a start_stepping() to the next stop_stepping() or return from a signal.
// Usage: snapshots > FILE
#define _GNU_SOURCE
#include <alloca.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))
#define STACK_COPY 16384
#define OWN_RESTORER 0x04000000

static const char *stack_top;
static volatile long sink;

#if defined(__x86_64__) || defined(__i386__)
// In the order of perf_event's numbers, without the flags and segments.
#ifdef __x86_64__
#define SP "%rsp"
#define FP "%rbp"
#define WORD "8"
#define FIRST_ARGUMENT "%rdi"
static const int sampled[] = { REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
			       REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
			       REG_R11, REG_R12, REG_R13, REG_R14, REG_R15 };
#else
#define SP "%esp"
#define FP "%ebp"
#define WORD "4"
#define FIRST_ARGUMENT "8(%ebp)"
static const int sampled[] = { REG_EAX, REG_EBX, REG_ECX, REG_EDX, REG_ESI,
			       REG_EDI, REG_EBP, REG_ESP, REG_EIP };
#endif
#define SAMPLED_SP 7

// Prints the registers, and returns the stack pointer.
static const char *take_registers(const mcontext_t *context)
{
	for (size_t i = 0; i < sizeof(sampled) / sizeof(*sampled); i++)
		printf(" %lx", (unsigned long)context->gregs[sampled[i]]);
	return (const char *)context->gregs[sampled[SAMPLED_SP]];
}

// The trap flag does all the work.
static void before_snapshot(mcontext_t *context)
{
}

static void after_snapshot(const mcontext_t *context)
{
}

// clang-format off
#define CHANGE_FLAGS(name, change) \
	".type " name ", @function\n" name ": .cfi_startproc\n" \
	"pushf; .cfi_adjust_cfa_offset " WORD "; " change ", (" SP ")\n" \
	"popf; .cfi_adjust_cfa_offset -" WORD "; ret; .cfi_endproc\n"

__asm__(".text\n"
	CHANGE_FLAGS("begin_traps", "orl $0x100")
	CHANGE_FLAGS("stop_stepping", "andl $~0x100")
	// Keeps a frame pointer, and has no call frame information.
	".type bare, @function\n"
	"bare: push " FP "; mov " SP ", " FP "; sub $32, " SP "; call *" FIRST_ARGUMENT "; leave; ret\n");
// clang-format on
void begin_traps(void);
void stop_stepping(void);

static void handle(int number, void (*handler)(int))
{
	signal(number, handler);
}
#else
// A program cannot ask this processor to step it, so each trap puts a breakpoint at the places
// that the next instruction can lead to.
#define BREAKPOINT 0xd4200000
#define SYSTEM_CALL 0xd4000001
#define begin_traps() __asm__ volatile("brk #0" ::: "memory")

extern char __executable_start[], etext[];

static struct {
	unsigned *place;
	unsigned instruction;
} planted[2];
static int planted_count;

KEEP static void stop_stepping(void)
{
}

static const char *take_registers(const mcontext_t *context)
{
	for (int i = 0; i < 31; i++)
		printf(" %llx", context->regs[i]);
	printf(" %llx %llx", context->sp, context->pc);
	return (const char *)context->sp;
}

static void patch(unsigned *place, unsigned instruction)
{
	*place = instruction;
	__builtin___clear_cache((char *)place, (char *)(place + 1));
}

static void plant(unsigned *place)
{
	planted[planted_count].place = place;
	planted[planted_count++].instruction = *place;
	patch(place, BREAKPOINT);
}

static void before_snapshot(mcontext_t *context)
{
	if (!planted_count) {
		mprotect(__executable_start, etext - __executable_start,
			 PROT_READ | PROT_WRITE | PROT_EXEC);
		context->pc += 4;
	}
	while (planted_count) {
		planted_count--;
		patch(planted[planted_count].place, planted[planted_count].instruction);
	}
}

static void after_snapshot(const mcontext_t *context)
{
	unsigned *pc = (unsigned *)context->pc, word = *pc;

	if (pc == (unsigned *)stop_stepping ||
	    (word == SYSTEM_CALL && context->regs[8] == SYS_rt_sigreturn))
		return;
	if ((word & 0x7c000000) == 0x14000000) // b, bl
		return plant(pc + ((int)(word << 6) >> 6));
	if ((word & 0xff9ffc1f) == 0xd61f0000) // br, blr, ret
		return plant((unsigned *)context->regs[word >> 5 & 31]);
	plant(pc + 1);
	if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) // b.cond, cbz
		plant(pc + ((int)(word << 8) >> 13));
	else if ((word & 0x7e000000) == 0x36000000) // tbz
		plant(pc + ((int)(word << 13) >> 18));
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

#define start_stepping()       \
	do {                   \
		puts("start"); \
		begin_traps(); \
	} while (0)

void bare(void (*callback)(void));
// Its header has a `leaf` of its own.
void *lfind(const void *key, const void *items, size_t *count, size_t size,
	    int (*compare)(const void *, const void *));

static void print_snapshot(int number, siginfo_t *info, void *context)
{
	mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;

	before_snapshot(registers);
	printf("snapshot");
	const char *stack = take_registers(registers);
	long size = stack_top - stack < STACK_COPY ? stack_top - stack : STACK_COPY;

	printf(" %lx\n", size);
	fwrite(stack, 1, size, stdout);
	after_snapshot(registers);
}

static int print_mappings(struct dl_phdr_info *object, size_t size, void *program)
{
	for (const ElfW(Phdr) *segment = object->dlpi_phdr;
	     segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
		const char *path = *object->dlpi_name ? object->dlpi_name : program;

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			printf("mapping %zx %zx %s\n",
			       object->dlpi_addr + segment->p_vaddr - segment->p_offset,
			       segment->p_offset + segment->p_memsz,
			       *path == '/' ? path : "[vdso]");
	}
	return 0;
}

KEEP static void leaf(void)
{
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
	// Not qsort: the C library's 32-bit memcpy has wrong call frame information.
	lfind(&numbers[1], numbers, &(size_t){ 2 }, sizeof(int), compare);
	// The shortest read: the vDSO starts again whenever the kernel's clock ticks during one.
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	sink += getppid();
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
