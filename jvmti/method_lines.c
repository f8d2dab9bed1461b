// SPDX-License-Identifier: GPL-2.0-or-later
#include "method_lines.h"

#include <jvmticmlr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct method_source {
	jmethodID method;
	// "java/lang/String.java", or NULL.
	char *file;
	jvmtiLineNumberEntry *table;
	jint table_size;
};

// A class knows only the last part of its file's path. The rest is its package's, by convention.
static char *source_path(jvmtiEnv *jvmti, jmethodID method)
{
	char *signature = NULL, *name = NULL, *path = NULL;
	jclass holder;

	if (!(*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder) &&
	    !(*jvmti)->GetClassSignature(jvmti, holder, &signature, NULL) &&
	    !(*jvmti)->GetSourceFileName(jvmti, holder, &name)) {
		const char *package = signature + strlen("L");

		if (asprintf(&path, "%.*s%s", (int)(basename(package) - package), package, name) <
		    0)
			path = NULL;
	}
	jvmti_free(jvmti, signature);
	jvmti_free(jvmti, name);
	return path;
}

// The latest are the likeliest, and the JVM inlines no more than a few hundred.
static const struct method_source *find_source(struct method_lines *lines, jvmtiEnv *jvmti,
					       jmethodID method)
{
	for (size_t i = lines->source_count; i--;) {
		if (lines->sources[i].method == method)
			return &lines->sources[i];
	}
	struct method_source *source = &lines->sources[lines->source_count++];

	*source = (struct method_source){ .method = method, .file = source_path(jvmti, method) };
	if ((*jvmti)->GetLineNumberTable(jvmti, method, &source->table_size, &source->table))
		source->table_size = 0;
	return source;
}

// The table is in no order. A method's entry, before its first bytecode, has a negative location.
static u32 line_at(const struct method_source *source, jlocation location)
{
	const jvmtiLineNumberEntry *best = NULL;

	for (jint i = 0; i < source->table_size; i++) {
		const jvmtiLineNumberEntry *entry = &source->table[i];

		if (entry->start_location <= MAX(location, 0) &&
		    (!best || entry->start_location > best->start_location))
			best = entry;
	}
	return best ? best->line_number : 0;
}

// False if that method has no line there.
static bool add_line(struct method_lines *lines, jvmtiEnv *jvmti, const void *address,
		     jmethodID method, jlocation location)
{
	const struct method_source *source = find_source(lines, jvmti, method);
	const struct code_line line = { address, line_at(source, location), source->file };
	const struct code_line *last = lines->count ? &lines->items[lines->count - 1] : NULL;

	if (!line.number || !line.file)
		return false;
	if (!last || last->number != line.number || last->file != line.file)
		lines->items[lines->count++] = line;
	return true;
}

static const jvmtiCompiledMethodLoadInlineRecord *
find_inlining(const jvmtiCompiledMethodLoadRecordHeader *record)
{
	while (record && record->kind != JVMTI_CMLR_INLINE_INFO)
		record = record->next;
	return (const jvmtiCompiledMethodLoadInlineRecord *)record;
}

static bool make_room(struct method_lines *lines, size_t line_count, size_t source_count)
{
	lines->items = calloc(line_count + 1, sizeof(*lines->items));
	lines->sources = calloc(source_count + 1, sizeof(*lines->sources));
	return lines->items && lines->sources;
}

// HotSpot notes a place in the bytecode at the end of the instructions that are made from it.
static void add_inlined_lines(struct method_lines *lines, jvmtiEnv *jvmti, const void *start,
			      const jvmtiCompiledMethodLoadInlineRecord *inlining)
{
	const PCStackInfo *end = inlining->pcinfo + inlining->numpcs;
	size_t frame_count = 0;

	for (const PCStackInfo *stack = inlining->pcinfo; stack < end; stack++)
		frame_count += stack->numstackframes;
	if (!make_room(lines, inlining->numpcs, frame_count))
		return;
	for (const PCStackInfo *stack = inlining->pcinfo; stack < end; start = stack++->pc) {
		for (jint i = 0; i < stack->numstackframes; i++) {
			if (add_line(lines, jvmti, start, stack->methods[i], stack->bcis[i]))
				break;
		}
	}
}

struct method_lines method_lines_find(jvmtiEnv *jvmti, const struct compiled_method *method)
{
	const jvmtiCompiledMethodLoadInlineRecord *inlining = find_inlining(method->compile_info);
	struct method_lines lines = { 0 };

	if (inlining) {
		add_inlined_lines(&lines, jvmti, method->start, inlining);
	} else if (make_room(&lines, method->location_count, 1)) {
		for (size_t i = 0; i < method->location_count; i++)
			add_line(&lines, jvmti, method->locations[i].start_address, method->id,
				 method->locations[i].location);
	}
	return lines;
}

void method_lines_deinit(struct method_lines *lines, jvmtiEnv *jvmti)
{
	for (size_t i = 0; i < lines->source_count; i++) {
		free(lines->sources[i].file);
		jvmti_free(jvmti, lines->sources[i].table);
	}
	free(lines->sources);
	free(lines->items);
}
