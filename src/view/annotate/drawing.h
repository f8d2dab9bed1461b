// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the annotate screen.
#pragma once

#include "view/annotate/sheet.h"
#include "view/tui/dialog.h"

// Scrolls the sheet to fit the screen, as sheet_draw() does too.
void sheet_fit(struct sheet *sheet, const struct screen *screen);
void sheet_draw(struct sheet *sheet, struct screen *screen);
