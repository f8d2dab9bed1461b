// SPDX-License-Identifier: GPL-2.0-or-later
// The constants used here are the same in every ABI, so the host's serve.
#include "kernel/syscall/fd_change.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>

#include "kernel/syscall/types.h"

static bool over_range(enum fd_change_kind kind, u32 first, u32 last, bool closes_on_exec,
		       struct fd_change *change)
{
	*change = (struct fd_change){
		.kind = kind,
		.fd = (int)first,
		.last = (int)MIN(last, (u32)INT_MAX),
		.closes_on_exec = closes_on_exec,
	};
	return first <= INT_MAX;
}

static bool after_fcntl(const u64 *registers, struct fd_change *change)
{
	u32 command = registers[1];

	if (command == F_SETFD)
		return over_range(FD_MARKED, registers[0], registers[0], registers[2] & FD_CLOEXEC,
				  change);
	change->kind = FD_DUPLICATED;
	change->closes_on_exec = command == F_DUPFD_CLOEXEC;
	return command == F_DUPFD || command == F_DUPFD_CLOEXEC;
}

static bool after_ioctl(const u64 *registers, struct fd_change *change)
{
	u32 request = registers[1];

	if (request != FIOCLEX && request != FIONCLEX)
		return false;
	return over_range(FD_MARKED, registers[0], registers[0], request == FIOCLEX, change);
}

static bool has_taken_effect(const struct syscall_event *event, enum effect_kind kind)
{
	// close() lets go of the descriptor even when it reports a failed write.
	if (kind == EFFECT_CLOSES)
		return event->result != -EBADF;
	return event->result >= 0 && event->result <= INT_MAX;
}

bool syscall_fd_change(const struct syscall_event *event, struct fd_change *change)
{
	const struct syscall_effect *effect =
		&syscall_effects[event->call ? event->call->effect : 0];
	const u64 *registers = event->registers;

	if (!effect->kind || !event->has_result || !has_taken_effect(event, effect->kind))
		return false;
	u32 flags = effect->flags == NO_REGISTER ? 0 : registers[effect->flags];

	*change = (struct fd_change){
		.kind = FD_CREATED,
		.fd = (int)event->result,
		.last = (int)event->result,
		.source = effect->fd == NO_REGISTER ? -1 : (int)registers[effect->fd],
		.closes_on_exec = effect->is_always_cloexec || (flags & effect->cloexec_flag),
		.label = effect->label ? &syscall_names[effect->label] : NULL,
	};
	switch ((enum effect_kind)effect->kind) {
	case EFFECT_CREATES:
		// signalfd() may return the descriptor that it was given.
		return change->fd != change->source;
	case EFFECT_DUPLICATES:
		change->kind = FD_DUPLICATED;
		return change->fd != change->source;
	case EFFECT_CLOSES:
		return over_range(FD_CLOSED, registers[0], registers[0], false, change);
	case EFFECT_CLOSES_RANGE:
		return over_range(change->closes_on_exec ? FD_MARKED : FD_CLOSED, registers[0],
				  registers[1], change->closes_on_exec, change);
	case EFFECT_LIKE_FCNTL:
		return after_fcntl(registers, change);
	case EFFECT_LIKE_IOCTL:
		return after_ioctl(registers, change);
	case EFFECT_NONE:
		break;
	}
	return false;
}
