// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/symbols/demangle.h"

#include <setjmp.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

// Back references let a short name stand for an exponentially long one.
#define LONGEST_NAME ((size_t)1 << 20)

typedef int demangler(const char *name, int options, demangle_callbackref append, void *context);

struct demangling {
	struct text *out;
	size_t start;
	// The demanglers have no other way to be stopped.
	jmp_buf too_long;
};

static void append_piece(const char *piece, size_t size, void *context)
{
	struct demangling *demangling = context;

	if (demangling->out->size - demangling->start > LONGEST_NAME)
		longjmp(demangling->too_long, 1);
	text_append(demangling->out, piece, size);
}

static bool try_demangler(demangler *demangle, const char *name, struct text *out)
{
	struct demangling demangling = { .out = out, .start = out->size };

	if (!setjmp(demangling.too_long))
		if (demangle(name, DMGL_NO_OPTS, append_piece, &demangling))
			return true;
	out->size = demangling.start;
	return false;
}

void demangle_append(struct text *out, const char *name)
{
	// Rust comes first, because its older names are also valid C++ ones.
	if (!try_demangler(rust_demangle_callback, name, out) &&
	    !try_demangler(cplus_demangle_v3_callback, name, out))
		text_append_string(out, name);
}
