// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/record/cache_filler.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/config.h"
#include "base/container/interner.h"
#include "base/file.h"
#include "binary/address_array.h"
#include "binary/build_id_read.h"
#include "binary/cache/store.h"
#include "binary/elf/elf_file.h"
#include "binary/search/compat_vdso.h"
#include "binary/symbols/kallsyms.h"
#include "perfdata/sample.h"

#define PAGE_BITS 12
#define MOST_UNMATCHED_PAGES 65536
#define MOST_HELD_FILES 128
// Listing the kernel's symbols takes about half of this, which would swamp a briefer run.
#define BRIEFEST_RUN_FOR_KERNEL_NS (100 * NSEC_PER_MSEC)

struct mapped_binary {
	struct build_id id;
	char *path;
	// Its first mapping, by which it may be reached when its path no longer leads to it.
	struct mmap_body mapping;
	// -1 unless it was out of reach of its path from the start.
	int held_fd;
	bool is_needed;
};

// A mapping of a binary that was not known to be needed.
struct candidate {
	u64 first_page;
	u64 last_page;
	u32 pid;
	u32 binary;
};

struct cache_filler {
	char *root;
	u64 started_at;
	// What samples are said to be part of, for the decoder.
	struct chunk chunk;
	_Atomic bool has_kernel_samples;

	pthread_mutex_t lock;
	// Numbers the binaries.
	struct interner ids;
	VECTOR(struct mapped_binary) binaries;
	VECTOR(struct candidate) candidates;
	size_t held_count;
	// Sets of what has been seen since the last match: pages of code, and processes with stack
	// copies, which may lead into anything that they map.
	struct map pages;
	struct map copied_processes;
};

struct cache_filler *cache_filler_create(void)
{
	AUTO_FREE char *policy = config_read_value("record.build-id");
	char *root = policy && strcasecmp(policy, "cache") ? NULL : cache_default_root();

	if (!root)
		return NULL;
	struct cache_filler *filler = xcalloc_aligned(1, sizeof(*filler));

	filler->root = root;
	filler->started_at = clock_now_ns(CLOCK_MONOTONIC);
	filler->chunk.file_name = "the kernel's records";
	pthread_mutex_init(&filler->lock, NULL);
	return filler;
}

void cache_filler_destroy(struct cache_filler *filler)
{
	if (!filler)
		return;
	vector_for_each(binary, &filler->binaries) {
		file_close(&binary->held_fd);
		free(binary->path);
	}
	vector_deinit(&filler->binaries);
	vector_deinit(&filler->candidates);
	interner_deinit(&filler->ids);
	map_deinit(&filler->pages);
	map_deinit(&filler->copied_processes);
	free(filler->root);
	free(filler);
}

// -1 unless the path leads to that build.
static int open_build(const char *path, const struct build_id *id)
{
	struct build_id found;
	int fd = -1;

	error_destroy(build_id_read_file(path, &found));
	if (found.size && build_id_equal(&found, id))
		error_destroy(file_open_regular(path, &fd));
	return fd;
}

// Reaches a file that was deleted or is in another mount namespace, while its task lives.
static int open_through_task(const struct mapped_binary *binary)
{
	const struct mmap_body *range = &binary->mapping;
	AUTO_FREE char *by_root = xasprintf("/proc/%d/root%s", range->tid, binary->path);
	AUTO_FREE char *by_range = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, range->tid,
					     range->start, range->start + range->size);
	int fd = open_build(by_root, &binary->id);

	return fd >= 0 ? fd : open_build(by_range, &binary->id);
}

// An open file keeps its file system from being unmounted, so as few as possible are held.
static void add_binary(struct cache_filler *filler, const struct raw_mmap2 *mapping,
		       const struct build_id *id)
{
	struct mapped_binary binary = { *id, xstrdup(mapping->path), mapping->body.range,
					.held_fd = -1 };
	AUTO_CLOSE int by_path = open_build(binary.path, id);

	if (by_path < 0 && binary.path[0] == '/' && filler->held_count < MOST_HELD_FILES)
		binary.held_fd = open_through_task(&binary);
	filler->held_count += binary.held_fd >= 0;
	vector_push(&filler->binaries, binary);
}

void cache_filler_note_mapping(struct cache_filler *filler, const struct raw_mmap2 *mapping,
			       const struct build_id *id)
{
	const struct mmap_body *range = &mapping->body.range;

	pthread_mutex_lock(&filler->lock);
	u32 number = interner_add(&filler->ids, id->bytes, id->size);

	if (number == filler->binaries.count)
		add_binary(filler, mapping, id);
	if (!filler->binaries.items[number].is_needed)
		vector_push(&filler->candidates,
			    (struct candidate){ range->start >> PAGE_BITS,
						(range->start + range->size - 1) >> PAGE_BITS,
						range->pid, number });
	pthread_mutex_unlock(&filler->lock);
}

// Marks the binaries that what has been seen falls in, and forgets what has been seen.
static void match(struct cache_filler *filler)
{
	AUTO_VECTOR struct u64_list pages = { 0 };
	size_t kept = 0;

	map_for_each(entry, &filler->pages)
		vector_push(&pages, entry->key);
	vector_sort_by_address(&pages);
	vector_for_each(candidate, &filler->candidates) {
		struct mapped_binary *binary = &filler->binaries.items[candidate->binary];
		const u64 *nearest = vector_find_by_address(&pages, candidate->last_page);

		if ((nearest && *nearest >= candidate->first_page) ||
		    map_get(&filler->copied_processes, candidate->pid))
			binary->is_needed = true;
		if (!binary->is_needed)
			filler->candidates.items[kept++] = *candidate;
	}
	filler->candidates.count = kept;
	map_deinit(&filler->pages);
	map_deinit(&filler->copied_processes);
}

static inline void note_address(struct cache_filler *filler, struct recent_pages *recent,
				const struct sample *sample, u64 address)
{
	// The kernel's addresses, and the markers in a callchain.
	if ((s64)address <= 0)
		return;
	u64 page = address >> PAGE_BITS, key = hash_pair(page, sample->pid);
	u64 *slot = &recent->keys[key % ARRAY_SIZE(recent->keys)];

	if (likely(*slot == key))
		return;
	*slot = key;
	pthread_mutex_lock(&filler->lock);
	map_claim(&filler->pages, page)->value = true;
	if (sample->user_stack.size)
		map_claim(&filler->copied_processes, (u32)sample->pid)->value = true;
	if (filler->pages.count >= MOST_UNMATCHED_PAGES)
		match(filler);
	pthread_mutex_unlock(&filler->lock);
}

void cache_filler_note_sample(struct cache_filler *filler, struct recent_pages *recent,
			      const struct recorded_event *event,
			      const struct perf_event_header *header)
{
	const struct record record = {
		(const u8 *)header,   &filler->chunk,	    event,
		.type = header->type, .misc = header->misc, .size = header->size
	};
	struct sample sample;

	error_destroy(sample_decode(&record, &sample));
	if (sample.cpumode == PERF_RECORD_MISC_KERNEL && !filler->has_kernel_samples)
		filler->has_kernel_samples = true;
	note_address(filler, recent, &sample, sample.ip);
	// A sample in the kernel may have no other user address, so the lowest page stands in.
	if (sample.user_stack.size)
		note_address(filler, recent, &sample, 1);
	for (size_t i = 0; i < sample.callchain.count; i++)
		note_address(filler, recent, &sample, words_get(sample.callchain, i));
	for (size_t i = 0; i < sample_branch_count(&sample); i++) {
		note_address(filler, recent, &sample, sample_branch(&sample, i).from);
		note_address(filler, recent, &sample, sample_branch(&sample, i).to);
	}
}

static struct error *store_vdso(const char *root, const struct mapped_binary *binary)
{
	const struct cache_item item = { binary->id, binary->path, CACHE_VDSO };

	if (cache_has_copy(root, &item, 0))
		return NULL;
	struct elf_file *vdso = compat_vdso_is_at(binary->mapping.start) ? compat_vdso_open() :
									   elf_file_from_own_vdso();
	struct error *error = vdso ? cache_store_bytes(root, &item, vdso->image) : NULL;

	elf_file_destroy(vdso);
	return error;
}

static struct error *store_file(const char *root, const struct mapped_binary *binary)
{
	const struct cache_item item = { binary->id, binary->path, CACHE_ELF };
	AUTO_CLOSE int fd =
		binary->held_fd >= 0 ? dup(binary->held_fd) : open_build(binary->path, &binary->id);
	struct stat status = { 0 };

	if (fd < 0)
		fd = open_through_task(binary);
	fstat(fd, &status);
	if (cache_has_copy(root, &item, status.st_size))
		return NULL;
	if (fd < 0)
		return error_create("%s was deleted or replaced during the run", binary->path);
	return cache_store_file(root, &item, fd);
}

static struct error *store_kernel_symbols(const char *root)
{
	const struct cache_item item = { build_id_of_running_kernel(), CACHE_KERNEL_ORIGIN,
					 CACHE_KALLSYMS };
	AUTO_TEXT list = { 0 };

	if (!item.id.size || cache_has_copy(root, &item, 0) ||
	    !kallsyms_copy(KALLSYMS_OF_RUNNING_KERNEL, &list))
		return NULL;
	return cache_store_bytes(root, &item, (struct bytes){ (const u8 *)list.data, list.size });
}

struct error *cache_filler_store(struct cache_filler *filler)
{
	u64 duration = clock_now_ns(CLOCK_MONOTONIC) - filler->started_at;
	struct error *error = NULL;

	match(filler);
	vector_for_each(binary, &filler->binaries) {
		if (binary->is_needed)
			error = error_first(error, strcmp(binary->path, "[vdso]") ?
							   store_file(filler->root, binary) :
							   store_vdso(filler->root, binary));
	}
	if (filler->has_kernel_samples && duration >= BRIEFEST_RUN_FOR_KERNEL_NS)
		error = error_first(error, store_kernel_symbols(filler->root));
	return error;
}
