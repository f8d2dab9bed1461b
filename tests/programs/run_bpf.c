// SPDX-License-Identifier: GPL-2.0-or-later
// Loads a BPF program called hot_filter, and runs it for 100 ms of CPU time. It is attached to
// nothing. Exits with 1 if the kernel refuses.
#include <linux/bpf.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define LENGTH 1000

int main(void)
{
	static struct bpf_insn code[LENGTH] = { { .code = BPF_ALU64 | BPF_MOV, .imm = 1 } };
	static char packet[64];

	for (int i = 1; i < LENGTH - 1; i++)
		code[i] = (struct bpf_insn){ .code = BPF_ALU64 | BPF_MUL, .imm = 3 };
	code[LENGTH - 1].code = BPF_JMP | BPF_EXIT;
	static union bpf_attr load = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				       .insn_cnt = LENGTH,
				       .prog_name = "hot_filter" };
	static union bpf_attr trial = { .test = { .data_size_in = sizeof(packet),
						  .repeat = 1000 } };

	load.insns = (uintptr_t)code;
	load.license = (uintptr_t) "GPL";
	trial.test.prog_fd = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));
	trial.test.data_in = (uintptr_t)packet;
	while (clock() < CLOCKS_PER_SEC / 10)
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &trial, sizeof(trial)))
			return 1;
	return 0;
}
