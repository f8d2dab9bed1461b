// SPDX-License-Identifier: GPL-2.0-or-later
// Functions for made-up stacks to pass through. Nothing runs them.
volatile int sink;

#define FUNCTION(name)            \
	void name(void)           \
	{                         \
		sink += __LINE__; \
	}

FUNCTION(alpha)
FUNCTION(beta)
FUNCTION(gamma_ray)
FUNCTION(delta)
FUNCTION(epsilon)
FUNCTION(zeta_with_a_long_name)

int main(void)
{
	return sink += __LINE__;
}
