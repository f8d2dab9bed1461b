// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/sample_names.h"

#include "base/parse.h"

#define MASK_BITS 64

#ifdef __aarch64__
#define HOST_ARCH "aarch64"
#else
#define HOST_ARCH "x86_64"
#endif

// clang-format off
static const char *const x86_registers[MASK_BITS] = {
	"AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS",
	"GS", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
	// A vector register takes two words.
	[32] = "XMM0", "XMM0", "XMM1", "XMM1", "XMM2", "XMM2", "XMM3", "XMM3", "XMM4", "XMM4",
	"XMM5", "XMM5", "XMM6", "XMM6", "XMM7", "XMM7", "XMM8", "XMM8", "XMM9", "XMM9", "XMM10",
	"XMM10", "XMM11", "XMM11", "XMM12", "XMM12", "XMM13", "XMM13", "XMM14", "XMM14", "XMM15",
	"XMM15",
};

static const char *const aarch64_registers[MASK_BITS] = {
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
	"x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26",
	"x27", "x28", "x29", "lr", "sp", "pc", [46] = "vg",
};

static const char *const arm_registers[MASK_BITS] = {
	"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "ip", "sp", "lr",
	"pc",
};

// Both are indexed by a field of four bits.
static const char *const branch_types[16] = {
	"", "COND", "UNCOND", "IND", "CALL", "IND_CALL", "RET", "SYSCALL", "SYSRET", "COND_CALL",
	"COND_RET", "ERET", "IRQ", "SERROR", "NO_TX",
};

static const char *const extended_branch_types[16] = {
	"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4", "ARCH_5",
};
// clang-format on

static const struct {
	const char *arch_prefix;
	const char *const *names;
} register_tables[] = {
	{ "x86", x86_registers },	  { "i386", x86_registers },	  { "i686", x86_registers },
	{ "aarch64", aarch64_registers }, { "arm64", aarch64_registers }, { "arm", arm_registers },
};

const char *register_name(const char *arch, unsigned number)
{
	for (size_t i = 0; i < ARRAY_SIZE(register_tables) && number < MASK_BITS; i++)
		if (starts_with(arch ?: HOST_ARCH, register_tables[i].arch_prefix))
			return register_tables[i].names[number] ?: "unknown";
	return "unknown";
}

const char *branch_type_name(const struct perf_branch_entry *branch)
{
	if (branch->type == PERF_BR_EXTEND_ABI)
		return extended_branch_types[branch->new_type] ?: "";
	return branch_types[branch->type];
}
