// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/cfi/abi.h"

#include "binary/elf/elf_plt.h"

// The dynamic loader's entry point calls its first functions within this many bytes.
#define ENTRY_CODE_SIZE 64

// "mov x8, #__NR_rt_sigreturn; svc #0", and where above the stack pointer that call finds x0 to
// x30, sp and pc: after a siginfo, the head of a ucontext and the fault address.
#define AARCH64_SIGRETURN_CODE "\x68\x11\x80\xd2\x01\x00\x00\xd4"
#define AARCH64_SIGNAL_REGISTERS (128 + 176 + 8)

#define X86_THUNK 0xc324048b
#define X86_THUNK_REGISTER 0x3800u

static const struct abi x86_64 = {
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.stack_pointer = 7,
	.frame_pointer = 6,
	.program_counter = 16,
	.link_register = ABI_NO_REGISTER,
	.register_count = 17,
	// ax, dx, cx, bx, si, di, bp, sp, r8 to r15, ip
	.sampled_as = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
};

static const struct abi x86 = {
	.elf_machine = EM_386,
	.word_size = 4,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.program_counter = 8,
	.link_register = ABI_NO_REGISTER,
	.register_count = 9,
	// ax, cx, dx, bx, sp, bp, si, di, ip
	.sampled_as = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
};

static const struct abi aarch64 = {
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.program_counter = 32,
	.link_register = 30,
	.signs_pointers = true,
	.register_count = 33,
	.sampled_as = { 0,  1,	2,  3,	4,  5,	6,  7,	8,  9,	10, 11, 12, 13, 14, 15, 16,
			17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
};

const struct abi *abi_find(enum arch arch, bool is_32_bit)
{
	if (arch == ARCH_X86_64 || arch == ARCH_X86)
		return is_32_bit || arch == ARCH_X86 ? &x86 : &x86_64;
	return arch == ARCH_AARCH64 && !is_32_bit ? &aarch64 : NULL;
}

struct cfi_row abi_entry_row(const struct abi *abi)
{
	struct cfi_row row = { .rules.cfa = { CFI_IS_REGISTER, abi->stack_pointer, 0 },
			       .return_register = abi->link_register };

	if (abi->link_register == ABI_NO_REGISTER) {
		row.rules.cfa.offset = abi->word_size;
		row.return_register = abi->program_counter;
		row.rules.registers[row.return_register] =
			(struct cfi_rule){ .kind = CFI_AT_OFFSET, .offset = -abi->word_size };
	}
	return row;
}

// `address` may be in either instruction, or one byte before them as a return address is.
static bool is_aarch64_sigreturn(const struct elf_file *image, u64 address)
{
	size_t size = sizeof(AARCH64_SIGRETURN_CODE) - 1;

	for (u64 back = 0; back < size; back += 4) {
		struct bytes code = elf_file_bytes_at(image, ALIGN_UP(address, 4) - back);

		if (code.size >= size && !memcmp(code.data, AARCH64_SIGRETURN_CODE, size))
			return true;
	}
	return false;
}

// "mov (%esp), REGISTER; ret" is how 32-bit code learns its own address. The linker keeps the first
// copy that it meets, which is from start-up code that has no call frame information.
static bool is_x86_address_thunk(const struct elf_file *image, u64 address)
{
	for (u64 back = 0; back <= 3; back += 3) {
		struct bytes code = elf_file_bytes_at(image, address - back);

		if (code.size >= 4 &&
		    (load_u32(code.data, image->swap) & ~X86_THUNK_REGISTER) == X86_THUNK)
			return true;
	}
	return false;
}

static bool is_loader_entry(const struct elf_file *image, u64 address)
{
	vector_for_each(segment, &image->segments)
		if (segment->type == PT_INTERP)
			return false;
	return image->type == ET_DYN && image->entry_point &&
	       address - image->entry_point < ENTRY_CODE_SIZE;
}

bool abi_implied_row(const struct abi *abi, const struct elf_file *image, u64 address,
		     struct cfi_row *row)
{
	*row = abi_entry_row(abi);
	if (abi == &aarch64 && is_aarch64_sigreturn(image, address)) {
		for (int i = 0; i < abi->register_count; i++)
			row->rules.registers[i] =
				(struct cfi_rule){ .kind = CFI_AT_OFFSET,
						   .offset = AARCH64_SIGNAL_REGISTERS +
							     i * abi->word_size };
		row->return_register = abi->program_counter;
		row->is_signal_frame = true;
		return true;
	}
	if (abi == &x86 && is_x86_address_thunk(image, address))
		return true;
	if (is_loader_entry(image, address)) {
		row->rules.registers[row->return_register].kind = CFI_UNDEFINED;
		return true;
	}
	if (!elf_plt_holds(image, address))
		return false;
	row->rules.cfa.offset += elf_plt_words_pushed(image, address) * abi->word_size;
	return true;
}
