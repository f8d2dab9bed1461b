// SPDX-License-Identifier: GPL-2.0-or-later
// Where each architecture keeps a system call's number and arguments.
#pragma once

#include "capture/trace/wire.h"

#ifdef __TARGET_ARCH_x86

// This is about the call, not the task: a 64-bit program may use `int 0x80`.
static bool call_is_compat(const struct task_struct *task)
{
	enum { TS_COMPAT = 1 << 1 };

	return task->thread_info.status & TS_COMPAT;
}

static s32 call_number(const struct pt_regs *regs)
{
	return regs->orig_ax;
}

static void call_read_registers(const struct pt_regs *regs, bool is_compat, u64 *registers)
{
	if (is_compat) {
		registers[0] = (u32)regs->bx;
		registers[1] = (u32)regs->cx;
		registers[2] = (u32)regs->dx;
		registers[3] = (u32)regs->si;
		registers[4] = (u32)regs->di;
		registers[5] = (u32)regs->bp;
	} else {
		registers[0] = regs->di;
		registers[1] = regs->si;
		registers[2] = regs->dx;
		registers[3] = regs->r10;
		registers[4] = regs->r8;
		registers[5] = regs->r9;
	}
}

#else

static bool call_is_compat(const struct task_struct *task)
{
	enum { TIF_32BIT = 1 << 22 };

	return task->thread_info.flags & TIF_32BIT;
}

static s32 call_number(const struct pt_regs *regs)
{
	return regs->syscallno;
}

static void call_read_registers(const struct pt_regs *regs, bool is_compat, u64 *registers)
{
	registers[0] = regs->orig_x0;
	registers[1] = regs->regs[1];
	registers[2] = regs->regs[2];
	registers[3] = regs->regs[3];
	registers[4] = regs->regs[4];
	registers[5] = regs->regs[5];
}

#endif
