// SPDX-License-Identifier: GPL-2.0-or-later
// What must be copied out of a process to decode one of its system calls. The BPF program reads
// these structs too, so this header includes nothing.
#pragma once

#define SYSCALL_REGISTERS 6
// Every ABI's numbers are below this.
#define SYSCALL_NUMBERS 544
// socketcall(n, args) of 32-bit x86 is also the call SYSCALL_SOCKETCALLS + n, whose registers are
// the 32-bit words at `args`.
#define SYSCALL_SOCKETCALLS 512

#define SYSCALL_MAX_COPIES 8
// The most strings of an argv, buffers of an iovec, and messages, that are copied.
#define SYSCALL_MAX_ITEMS 32
// No `limit` is greater.
#define SYSCALL_MAX_LIMIT 4096
#define SYSCALL_MAX_ADDRESS 128
#define SYSCALL_MAX_CONTROL 256

enum syscall_abi { ABI_X86_64, ABI_I386, ABI_AARCH64, SYSCALL_ABIS };

// Each stretch of memory that a method names becomes a piece of its own, known by its address. A
// word is a pointer of the call's ABI.
enum copy_method {
	// Ends the plan.
	COPY_NOTHING,
	// A string with its NUL.
	COPY_STRING,
	// Words up to and including a null one, then the string at each.
	COPY_STRING_ARRAY,
	// `unit` bytes.
	COPY_FIXED,
	// `unit` bytes times the low 32 bits of the register `count`.
	COPY_COUNTED,
	// `unit` bytes times the result.
	COPY_RETURNED,
	// The 32-bit length at the register `count`, then that many bytes.
	COPY_MEASURED,
	// As many { base, length } pairs of words as the register `count` says, then each buffer.
	COPY_IOVEC,
	// The seven words of a msghdr: name, namelen (32 bits), iov, iovlen, control, controllen
	// and
	// flags. Then the name, the iovec as above, and the control data.
	COPY_MSGHDR,
	// As many mmsghdrs as the register `count` says at entry, and as the result says at exit.
	// Each
	// is a msghdr as above, and a word whose low 32 bits are the length of its message.
	COPY_MMSGHDRS,
	// As COPY_COUNTED, for structs that start with a descriptor. At entry, those are named too.
	COPY_POLLFDS,
	// As many bits as the register `count` says. At entry, the descriptors in the set are named
	// too.
	COPY_FD_SET,
};

enum copy_time { COPY_AT_ENTRY, COPY_ON_SUCCESS, COPY_ON_FAILURE };

struct syscall_copy {
	unsigned char method;
	unsigned char time;
	// The register that holds the address. Nothing is copied from a null one.
	unsigned char pointer;
	unsigned char count;
	unsigned short unit;
	// The most bytes of each string or buffer. 0 stands for the user's string size, to which a
	// string adds one for its NUL.
	unsigned short limit;
};

struct syscall_plan {
	struct syscall_copy copies[SYSCALL_MAX_COPIES];
	// Bit n is set if register n holds a descriptor.
	unsigned char fd_registers;
	unsigned char returns_fd;
};
