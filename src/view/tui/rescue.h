// SPDX-License-Identifier: GPL-2.0-or-later
// Gives the terminal back if the process ends with a screen open: by a signal, a crash or
// quick_exit(). Meanwhile standard error goes to a file in memory, so that it cannot spoil the
// screen, and what it gathered is written out at the end.
#pragma once

#include "base/error.h"

struct rescue {
	// Gets a byte, the signal's number, for each SIGWINCH, SIGTSTP and SIGCONT.
	int signals;
	// Stands in for standard error.
	int messages;
};

// Notes the modes that `terminal` has now.
struct error *rescue_arm(struct rescue *rescue, int terminal) MUST_CHECK;
// The control codes that leave the screen.
void rescue_set_farewell(const char *codes);
void rescue_disarm(struct rescue *rescue);
