// SPDX-License-Identifier: GPL-2.0-or-later
// The types of system calls' arguments, as the build compiles them from the files in tables/.
// Each is for one ABI. Index 0 of every array stands for nothing.
#pragma once

#include "kernel/syscall/syscall.h"

enum type_kind {
	// An argument that the call does not read.
	KIND_NONE,
	// One of the constants' types, chosen by the register `source`; `target` if none matches.
	KIND_CHOICE,

	// Integers of `size` bytes.
	KIND_SIGNED,
	KIND_UNSIGNED,
	KIND_HEX,
	// Unsigned, except that all ones is -1.
	KIND_ID,
	KIND_FD,
	KIND_PID,
	// Big-endian.
	KIND_PORT,
	KIND_WAIT_STATUS,
	// The constants are sorted by value. One that has no name is a `target`.
	KIND_ENUM,
	KIND_FLAGS,
	// Flags whose other bits are octal.
	KIND_MODE,

	// Addresses.
	KIND_POINTER,
	KIND_PATH,
	KIND_STRING,
	KIND_ARGV,

	// What lies in memory.
	KIND_RECORD,
	KIND_ARRAY,
	KIND_BYTES,
	// Text up to a NUL, if there is one.
	KIND_CHARS,
	// Sets of bits.
	KIND_NUMBERS,
	KIND_FD_SET,
	KIND_SIGSET,
	KIND_IOVEC,
	KIND_SOCKADDR,
	KIND_IP_ADDRESS,
	KIND_SOCKET_PATH,
	KIND_MSGHDR,
	KIND_MMSGHDR,
};

// Which way the memory behind a pointer goes.
enum type_direction {
	DIRECTION_IN,
	DIRECTION_OUT,
	// The call replaces it.
	DIRECTION_INOUT,
	// The call fills in some members and keeps the rest.
	DIRECTION_UPDATED,
	// Filled in if a signal interrupts the call.
	DIRECTION_LEFT,
	// Filled in if the result is above 0.
	DIRECTION_FOUND,
};

// How many times `unit` bytes lie behind a pointer.
enum type_extent {
	EXTENT_FIXED,
	// As the register `source` says.
	EXTENT_COUNTED,
	// As the result says, up to `source`.
	EXTENT_RETURNED,
	// As the int behind `source` says, which holds the room at entry and the need at exit.
	EXTENT_MEASURED,
	// `source` counts bits.
	EXTENT_BITS,
};

struct syscall_type {
	u8 kind;
	u8 direction;
	u8 extent;
	u8 source;
	u16 size;
	u16 unit;
	u16 target;
	// A record's members, or the constants.
	u16 first;
	u16 count;
};

// A member of a struct, or an argument, whose offset is its first register.
struct syscall_member {
	u32 name;
	u16 type;
	u16 offset;
	// Too much for a line of text.
	bool is_detail;
	// Means nothing until the call has filled it in.
	bool is_output;
};

// Matches a number whose bits under `mask` are `value`.
struct syscall_constant {
	u64 value;
	u64 mask;
	u32 name;
	u16 type;
};

enum effect_kind {
	EFFECT_NONE,
	EFFECT_CREATES,
	EFFECT_DUPLICATES,
	EFFECT_CLOSES,
	EFFECT_CLOSES_RANGE,
	EFFECT_LIKE_FCNTL,
	EFFECT_LIKE_IOCTL,
};

#define NO_REGISTER 0xff

// What a call does to descriptors.
struct syscall_effect {
	u8 kind;
	// The registers of its first descriptor and of `cloexec_flag`.
	u8 fd, flags;
	u32 cloexec_flag;
	bool is_always_cloexec;
	u32 label;
};

// The types that decoders ask for by name.
struct syscall_exports {
	u16 signal;
	u16 address_family, address_layout;
	u16 message_flags, socket_level, control_type, control_data;
};

extern const char syscall_names[];
extern const struct syscall_type syscall_types[];
extern const struct syscall_member syscall_members[];
extern const struct syscall_constant syscall_constants[];
extern const struct syscall_effect syscall_effects[];
extern const struct syscall syscall_calls[];
extern const u16 syscall_indexes[SYSCALL_ABIS][SYSCALL_NUMBERS];
extern const struct syscall_exports syscall_exports[SYSCALL_ABIS];
