// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the files that describe a module, and makes sure that they are the ones recorded.
#pragma once

#include "binary/cache/layout.h"
#include "binary/elf/elf_file.h"
#include "binary/module.h"

// What every search of one recording goes by.
struct search_context {
	struct symbol_settings settings;
	struct recorded_host host;
	// perf's build-id cache, or NULL.
	char *cache_directory;
	// The recording names another host or architecture than this one.
	bool is_foreign;
	// It names this architecture and the running kernel's release.
	bool is_same_release;
};

// Each is the first file found that has the part, or NULL. One file may have several.
struct module_files {
	// The code as it was mapped, with its unwind tables and dynamic symbols.
	const struct elf_file *image;
	const struct elf_file *symbols;
	const struct elf_file *debug;
	VECTOR(struct elf_file *) owned;
	// Why the image was not found where it was expected.
	enum module_state refusal;
};

void search_context_init(struct search_context *context, const struct symbol_settings *settings,
			 const struct recorded_host *host);
void search_context_deinit(struct search_context *context);
// The id under which the cache files a module: its own, or else a stand-in.
struct build_id search_cache_id(const struct search_context *context,
				const struct module_identity *identity);
// Where the cache would keep a part of the module, for the caller to free. NULL if nowhere.
char *search_cache_path(const struct search_context *context,
			const struct module_identity *identity, enum cache_part part);
// Whether the recorded kernel is the running one.
bool search_is_running_kernel(const struct search_context *context,
			      const struct module_identity *kernel);

// Fails, saying why, if the image is not found. `files` must be deinitialised either way.
// `places` is NULL, or as module_open_from() takes it.
struct error *search_module_files(const struct search_context *context,
				  const struct module_identity *identity, const char *const *places,
				  struct module_files *files) MUST_CHECK;
void module_files_deinit(struct module_files *files);
