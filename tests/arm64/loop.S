// SPDX-License-Identifier: GPL-2.0-or-later
// Runs exactly 100,000,004 instructions.
	.globl _start
	.type _start, %function
_start:
	ldr x0, =50000000
1:	subs x0, x0, #1
	b.ne 1b
	mov x0, #0
	mov x8, #93 // exit
	svc #0
	.size _start, . - _start
