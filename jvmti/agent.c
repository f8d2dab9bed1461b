// SPDX-License-Identifier: GPL-2.0-or-later
// libperch-jvmti.so: logs a JVM's compiled methods, stubs and interpreter to a jitdump file.
// Its one option is the directory for that file.
#include <stdio.h>
#include <stdlib.h>

#include "method_lines.h"

static struct dump_writer *writer_of(jvmtiEnv *jvmti)
{
	void *writer = NULL;

	(*jvmti)->GetEnvironmentLocalStorage(jvmti, &writer);
	return writer;
}

// In the form that readers of jitdump files decode: "Ljava/lang/String;charAt(I)C".
static char *method_name(jvmtiEnv *jvmti, jmethodID method)
{
	char *holder_name = NULL, *name = NULL, *descriptor = NULL, *whole = NULL;
	jclass holder;

	if ((*jvmti)->GetMethodDeclaringClass(jvmti, method, &holder) ||
	    (*jvmti)->GetClassSignature(jvmti, holder, &holder_name, NULL) ||
	    (*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, NULL) ||
	    asprintf(&whole, "%s%s%s", holder_name, name, descriptor) < 0)
		whole = NULL;
	jvmti_free(jvmti, holder_name);
	jvmti_free(jvmti, name);
	jvmti_free(jvmti, descriptor);
	return whole;
}

// Even a method with no name to be had is logged, lest it pass for the code that it replaces.
static void JNICALL log_method(jvmtiEnv *jvmti, jmethodID id, jint size, const void *start,
			       jint location_count, const jvmtiAddrLocationMap *locations,
			       const void *compile_info)
{
	const struct compiled_method method = { id, start, locations, location_count,
						compile_info };
	struct method_lines lines = method_lines_find(jvmti, &method);
	char *name = method_name(jvmti, id);

	dump_writer_add(writer_of(jvmti), &(struct code){ name ?: "unloaded method", start, size,
							  lines.items, lines.count });
	method_lines_deinit(&lines, jvmti);
	free(name);
}

static void JNICALL log_stub(jvmtiEnv *jvmti, const char *name, const void *start, jint size)
{
	dump_writer_add(writer_of(jvmti),
			&(struct code){ .name = name, .start = start, .size = size });
}

static void log_existing_code(jvmtiEnv *jvmti)
{
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

// The JVM does not tell of the methods that it compiles while it starts.
static void JNICALL catch_up(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	(*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

static jvmtiError subscribe(jvmtiEnv *jvmti)
{
	static const jvmtiEvent events[] = { JVMTI_EVENT_VM_INIT, JVMTI_EVENT_COMPILED_METHOD_LOAD,
					     JVMTI_EVENT_DYNAMIC_CODE_GENERATED };
	static const jvmtiEventCallbacks callbacks = { .VMInit = catch_up,
						       .CompiledMethodLoad = log_method,
						       .DynamicCodeGenerated = log_stub };
	static const jvmtiCapabilities wanted = { .can_generate_compiled_method_load_events = true,
						  .can_get_source_file_name = true,
						  .can_get_line_numbers = true };
	jvmtiError error =
		(*jvmti)->AddCapabilities(jvmti, &wanted) ?:
			(*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof(callbacks));

	for (size_t i = 0; !error && i < ARRAY_SIZE(events); i++)
		error = (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
	return error;
}

// NULL if it fails. The writer lasts as long as the process, as compilers work to the very end.
static jvmtiEnv *start(JavaVM *vm, const char *options)
{
	struct dump_writer *writer = malloc(sizeof(*writer));
	jvmtiEnv *jvmti = NULL;

	if (!writer || !dump_writer_init(writer, options && *options ? options : "/tmp")) {
		free(writer);
		return NULL;
	}
	if (!(*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0) &&
	    !(*jvmti)->SetEnvironmentLocalStorage(jvmti, writer) && !subscribe(jvmti))
		return jvmti;
	fputs("libperch-jvmti: this JVM will not report the code that it compiles\n", stderr);
	return NULL; // NOLINT(clang-analyzer-unix.Malloc): a callback may be running already
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
	return start(vm, options) ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
	jvmtiEnv *jvmti = start(vm, options);

	if (jvmti)
		log_existing_code(jvmti);
	return jvmti ? JNI_OK : JNI_ERR;
}
