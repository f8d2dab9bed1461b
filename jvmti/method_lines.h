// SPDX-License-Identifier: GPL-2.0-or-later
// The source lines of a compiled method. Where it has inlined others, they are the innermost's.
#pragma once

#include <jvmti.h>

#include "dump_writer.h"

// What the JVM says of a method that it has compiled.
struct compiled_method {
	jmethodID id;
	const void *start;
	const jvmtiAddrLocationMap *locations;
	size_t location_count;
	const void *compile_info;
};

struct method_lines {
	struct code_line *items;
	size_t count;
	// Own the lines' file names.
	struct method_source *sources;
	size_t source_count;
};

// Gives no lines if the classes have none.
struct method_lines method_lines_find(jvmtiEnv *jvmti, const struct compiled_method *method);
void method_lines_deinit(struct method_lines *lines, jvmtiEnv *jvmti);

// Takes what JVMTI allocated, or NULL.
static inline void jvmti_free(jvmtiEnv *jvmti, void *memory)
{
	(*jvmti)->Deallocate(jvmti, memory);
}
