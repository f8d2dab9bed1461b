// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/rewrite/live_machine.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

// A binary that is overwritten in place loses its pages even while it is mapped. Zeroes in their
// place end a few stacks early, where SIGBUS would end the recording.
static void replace_lost_page(int number, siginfo_t *info, void *context)
{
	size_t page_size = getpagesize();
	u8 *address = info->si_addr;

	if (info->si_code != BUS_ADRERR ||
	    mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

void live_machine_init(struct live_machine *live)
{
	const struct symbol_settings settings = { .quiet = true };
	const struct sigaction on_bus_error = { .sa_sigaction = replace_lost_page,
						.sa_flags = SA_SIGINFO };

	*live = (struct live_machine){ .chunk.file_name = "the kernel's buffer" };
	uname(&live->host);
	struct recorded_host host = { .kernel_release = live->host.release };

	machine_init(&live->machine, module_set_create(&settings, &host),
		     &(struct recording_info){ .arch = live->host.machine });
	resolver_init(&live->resolver, arch_from_name(live->host.machine));
	sigaction(SIGBUS, &on_bus_error, NULL);
}

void live_machine_deinit(struct live_machine *live)
{
	struct module_set *modules = live->machine.modules;

	resolver_deinit(&live->resolver);
	machine_deinit(&live->machine);
	module_set_destroy(modules);
	binary_catalog_deinit(&live->binaries);
}

bool live_machine_needs(const struct perf_event_header *header)
{
	if (header->type == PERF_RECORD_MMAP2)
		return ((const struct raw_mmap2 *)header)->body.protection & PROT_EXEC;
	return header->type == PERF_RECORD_FORK || header->type == PERF_RECORD_EXIT;
}

// The task's own view reaches a file that is deleted, or in a container.
static void open_binary(struct live_machine *live, const struct raw_mmap2 *mapping,
			const struct build_id *id)
{
	const struct mmap_body *range = &mapping->body.range;
	struct module_identity identity = { .kind = MODULE_FILE,
					    .path = mapping->path,
					    .build_id = *id };
	AUTO_FREE char *by_range = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, range->tid,
					     range->start, range->start + range->size);
	AUTO_FREE char *by_root = xasprintf("/proc/%d/root%s", range->tid, mapping->path);
	AUTO_FREE char *program = xasprintf("/proc/%d/exe", range->tid);
	// Only a build id can tell whether the program is the file in question.
	const char *const places[] = { by_range, by_root, id->size ? program : NULL, NULL };

	module_open_from(module_set_intern(live->machine.modules, &identity), places);
}

void live_machine_prepare(struct live_machine *live, const struct perf_event_header *header,
			  struct text *copy)
{
	const struct raw_mmap2 *mapping = (const struct raw_mmap2 *)header;
	size_t start = copy->size;

	text_append(copy, header, header->size);
	if (header->type != PERF_RECORD_MMAP2 || mapping->path[0] != '/' ||
	    starts_with(mapping->path, "//anon"))
		return;
	struct build_id id = binary_catalog_identify(&live->binaries, mapping);
	struct raw_mmap2 *identified = (struct raw_mmap2 *)(copy->data + start);

	open_binary(live, mapping, &id);
	// The id keeps apart two binaries that had the same path.
	identified->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	identified->body.build_id = (struct mapped_build_id){ .size = id.size };
	memcpy(identified->body.build_id.bytes, id.bytes, id.size);
}

void live_machine_apply(struct live_machine *live, const struct record *record)
{
	struct task_table *tasks = &live->machine.tasks;

	error_destroy(machine_apply(&live->machine, record));
	// Each new thread brings a name, which would otherwise outlive it.
	if (tasks->comms.keys.count > 2 * tasks->threads.count + EXITED_THREADS_KEPT) {
		CLEANUP(interner_deinit) struct interner old_names;

		task_table_sweep(tasks, &(struct map){ 0 }, &old_names);
	}
	task_list_clear(&tasks->retired);
}

void live_machine_advance(struct live_machine *live, u64 time)
{
	if (machine_advance(&live->machine, time))
		task_list_clear(&live->machine.tasks.retired);
}

struct record live_machine_view(struct live_machine *live, const struct recorded_event *event,
				const struct perf_event_header *header)
{
	live->chunk.data = (u8 *)header;
	return (struct record){ .data = live->chunk.data,
				.chunk = &live->chunk,
				.event = event,
				.type = header->type,
				.misc = header->misc,
				.size = header->size };
}
