// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/stop_signals.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

struct error *stop_signals_init(struct stop_signals *signals)
{
	*signals = (struct stop_signals){ 0 };
	sigemptyset(&signals->stopping);
	sigaddset(&signals->stopping, SIGINT);
	sigaddset(&signals->stopping, SIGTERM);
	// That is how nohup asks for a program to outlive its terminal.
	if (!is_ignored(SIGHUP))
		sigaddset(&signals->stopping, SIGHUP);

	sigset_t watched = signals->stopping;

	sigaddset(&watched, SIGCHLD);
	signals->fd = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return error_from_errno(errno, "cannot watch for signals");
	// Blocked rather than ignored, which the workload would inherit.
	sigaddset(&watched, SIGPIPE);
	sigaddset(&watched, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &watched, NULL);
	return NULL;
}

void stop_signals_watch_usr2(struct stop_signals *signals)
{
	sigset_t watched;

	sigemptyset(&watched);
	sigaddset(&watched, SIGUSR2);
	sigprocmask(SIG_BLOCK, &watched, NULL);
	sigorset(&watched, &watched, &signals->stopping);
	sigaddset(&watched, SIGCHLD);
	signalfd(signals->fd, &watched, 0);
}

int stop_signals_check(struct stop_signals *signals)
{
	struct signalfd_siginfo info;

	while (read(signals->fd, &info, sizeof(info)) == sizeof(info)) {
		signals->has_usr2 |= info.ssi_signo == SIGUSR2;
		if (!sigismember(&signals->stopping, info.ssi_signo))
			continue;
		signals->received = info.ssi_signo;
		signals->is_from_terminal = info.ssi_code == SI_KERNEL;
	}
	return signals->received;
}

void stop_signals_deinit(struct stop_signals *signals)
{
	stop_signals_check(signals);
	close(signals->fd);
	sigprocmask(SIG_UNBLOCK, &signals->stopping, NULL);
}
