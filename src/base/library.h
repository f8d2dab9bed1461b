// SPDX-License-Identifier: GPL-2.0-or-later
// Shared libraries that are loaded when first needed, so that other commands start without them.
//
//	#define ZLIB_FUNCTIONS(each) each(deflate) each(inflate)
//	struct zlib { ZLIB_FUNCTIONS(LIBRARY_MEMBER) } zlib;
//
//	TRY(LIBRARY_LOAD(&zlib, ZLIB_FUNCTIONS, "libz.so.1", "zlib1g"));
//	zlib.inflate(...);
#pragma once

#include "base/error.h"

#define LIBRARY_MEMBER(function) __typeof__(function) *(function);
#define LIBRARY_SYMBOL(function) #function,

#define LIBRARY_LOAD(table, functions, file, package)                                        \
	library_load((table), (const char *const[]){ functions(LIBRARY_SYMBOL) NULL }, file, \
		     package)

// `table` is a struct with a function pointer for each of `symbols`, in the same order. The error
// names Debian's `package`. The library stays loaded, which makes every later call cheap.
struct error *library_load(void *table, const char *const *symbols, const char *file,
			   const char *package) MUST_CHECK;
