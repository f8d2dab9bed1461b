// SPDX-License-Identifier: GPL-2.0-or-later
// Instructions that perch spells without capstone. It is disassembled, and never run.
	.arch armv8.5-a
	.text
	.globl _start
	.type _start, %function
_start:
	bti	c
	paciasp
	casal	x0, x1, [x2]
	casb	w0, wzr, [sp]
	ldaddal	w3, w4, [x5]
	ldclrlh	w3, w4, [x5]
	swpa	x6, x7, [x8]
	ldapr	x0, [x1]
	mov	x0, #-2
	mov	w1, #0x10000
	mov	w2, #-1
	autiasp
	retaa
	.size _start, . - _start
