// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers the parts of a stack tree by their contents, rather than by which worker met them first.
#pragma once

#include "analysis/stacks/stack_tree.h"

// Each node must come after its parent.
void stack_tree_order(struct stack_tree *tree);
