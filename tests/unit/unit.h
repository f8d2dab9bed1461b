// SPDX-License-Identifier: GPL-2.0-or-later
// What every unit test includes.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/container/hash.h"
#include "base/error.h"

// Property tests draw from this, so that a failure repeats. Start `*seed` at any constant.
static inline u64 random_next(u64 *seed)
{
	return hash_u64(++*seed);
}

static inline u64 random_below(u64 *seed, u64 limit)
{
	return random_next(seed) % limit;
}

#define assert_no_error(call)                            \
	do {                                             \
		struct error *error_ = (call);           \
		if (error_)                              \
			fail_msg("%s", error_->message); \
	} while (0)

#define assert_error_contains(call, expected)                                      \
	do {                                                                       \
		struct error *error_ = (call);                                     \
		if (!error_ || !strstr(error_->message, expected))                 \
			fail_msg("expected an error with '%s', got: %s", expected, \
				 error_ ? error_->message : "none");               \
		error_destroy(error_);                                             \
	} while (0)
