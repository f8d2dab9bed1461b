// SPDX-License-Identifier: GPL-2.0-or-later
// A 32-bit program with no library: access(), a socket through socketcall(), and exit(7).
	.globl _start
_start:
	mov $33, %eax
	mov $path, %ebx
	mov $4, %ecx
	int $0x80

	push $0
	push $1
	push $1
	mov $102, %eax
	mov $1, %ebx
	mov %esp, %ecx
	int $0x80

	mov $1, %eax
	mov $7, %ebx
	int $0x80

	.section .rodata
path:	.asciz "/no/such/file"
	.section .note.GNU-stack, "", @progbits
