// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/symbols/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

// Back references let a short name stand for an exponentially long one.
#define LONGEST_NAME ((size_t)1 << 20)

struct demangling {
	struct text *out;
	size_t limit;
};

static void append_piece(const char *piece, size_t size, void *context)
{
	struct demangling *demangling = context;

	if (demangling->out->size < demangling->limit)
		text_append(demangling->out, piece, size);
}

void demangle_append(struct text *out, const char *name)
{
	size_t start = out->size;
	struct demangling demangling = { out, start + LONGEST_NAME };

	// Rust comes first, because its older names are also valid C++ ones.
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append_piece, &demangling))
		return;
	out->size = start;
	if (cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append_piece, &demangling))
		return;
	out->size = start;
	text_append_string(out, name);
}
