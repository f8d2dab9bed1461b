// SPDX-License-Identifier: GPL-2.0-or-later
// Forms of instruction that the C library does not have. It is disassembled, and never run.
	.text
	.globl _start
	.type _start, @function
_start:
	vaddps	(%rax){1to16}, %zmm1, %zmm2{%k1}{z}
	vaddpd	{rd-sae}, %zmm0, %zmm1, %zmm31{%k7}
	vcmppd	$1, {sae}, %zmm0, %zmm1, %k2{%k3}
	vgetmantpd $2, {sae}, %zmm0, %zmm1
	vpcmpub	$4, 0x40(%rdi), %zmm16, %k1
	vpternlogd $0x96, %zmm1, %zmm2, %zmm3
	vpgatherdd 8(%rax,%zmm1,4), %zmm0{%k1}
	vpscatterqq %zmm0, (%rbx,%zmm30,8){%k2}
	vpgatherdd %ymm2, (%rax,%ymm1,4), %ymm0
	vpcompressb %zmm1, -0x80(%rsp){%k1}
	vpdpbusd %zmm1, %zmm2, %zmm3
	vpermb	%zmm1, %zmm2, %zmm3
	vaddph	(%rax){1to32}, %zmm1, %zmm2
	vbroadcastss (%rax), %zmm0
	kortestq %k1, %k2
	tdpbf16ps %tmm1, %tmm2, %tmm3
	vblendvps %ymm0, %ymm1, %ymm2, %ymm3
	pcmpistri $0x1a, (%rsi), %xmm0
	cvtsi2sdq (%rax), %xmm0
	crc32b	(%rdi), %eax
	mulx	%rax, %rbx, %rcx
	shld	%cl, %rax, (%rbx)
	shlq	%cl, (%rbx)
	rolb	(%rax)
	movbe	(%rax), %ecx
	lock cmpxchg16b (%rdi)
	lock btsq $3, %gs:0x28
	rep movsb
	repnz scasb
	movabs	0x1122334455667788, %rax
	enter	$0x10, $0
	fsubrp
	fildll	(%rax)
	prefetchnta 0x100(%rsi)
	notrack jmp *%rax
1:	jrcxz	1b
	xbegin	_start
	call	*8(%rbx,%rcx,8)
	ret	$8
	.size _start, . - _start
