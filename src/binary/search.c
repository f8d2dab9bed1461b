// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/search.h"

#include <errno.h>
#include <libdeflate.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/parse.h"
#include "binary/build_id_read.h"

#define DEBUG_ROOT "/usr/lib/debug"

// Where distributions put a kernel's ELF file: its release goes between the two parts.
static const struct {
	const char *before;
	const char *after;
} vmlinux_places[] = {
	{ DEBUG_ROOT "/boot/vmlinux-", "" },
	{ DEBUG_ROOT "/boot/vmlinux-", ".debug" },
	{ DEBUG_ROOT "/lib/modules/", "/vmlinux" },
	{ "/lib/modules/", "/build/vmlinux" },
	{ "/boot/vmlinux-", "" },
};

// What a debug link promises about the file that it names.
struct debug_link {
	const char *name;
	u32 checksum;
};

struct search {
	const struct search_context *context;
	const struct module_identity *identity;
	struct module_files *files;
	// The --symfs directory, or "".
	const char *root;
	// The recorded one, or else that of the image.
	struct build_id build_id;
};

void search_context_init(struct search_context *context, const struct symbol_settings *settings,
			 const struct recorded_host *host)
{
	struct utsname here;

	*context = (struct search_context){ .settings = *settings, .host = *host };
	context->cache_directory =
		settings->symfs ? xasprintf("%s/.debug", settings->symfs) : cache_default_root();
	uname(&here);
	bool is_same_arch = !host->arch || !strcmp(host->arch, here.machine);

	context->is_foreign =
		!is_same_arch || (host->hostname && strcmp(host->hostname, here.nodename));
	context->is_same_release =
		is_same_arch && host->kernel_release && !strcmp(host->kernel_release, here.release);
}

void search_context_deinit(struct search_context *context)
{
	free(context->cache_directory);
}

struct build_id search_cache_id(const struct search_context *context,
				const struct module_identity *identity)
{
	return identity->build_id.size ?
		       identity->build_id :
		       cache_stand_in_id(context->host.fingerprint, identity->path);
}

char *search_cache_path(const struct search_context *context,
			const struct module_identity *identity, enum cache_part part)
{
	struct build_id id = search_cache_id(context, identity);

	if (!context->cache_directory || (!identity->build_id.size && !context->host.fingerprint))
		return NULL;
	return cache_part_path(context->cache_directory, &id, part);
}

bool search_is_running_kernel(const struct search_context *context,
			      const struct module_identity *kernel)
{
	struct build_id running = build_id_of_running_kernel();

	if (kernel->build_id.size && running.size)
		return build_id_equal(&kernel->build_id, &running);
	return context->is_same_release && context->host.hostname && !context->is_foreign &&
	       !context->settings.symfs && !starts_with(kernel->path, "[guest");
}

// A separate debug file has the headers of the code, but not its contents.
static bool has_code(const struct elf_file *file)
{
	vector_for_each(section, &file->sections)
		if (section->flags & SHF_EXECINSTR && section->size)
			return section->type != SHT_NOBITS;
	return true;
}

static bool is_complete(const struct module_files *files)
{
	return files->image && files->symbols && files->debug;
}

// Keeps the file if it has a part that is still missing.
static void offer(struct search *search, struct elf_file *file)
{
	struct module_files *files = search->files;

	if (!files->image && has_code(file))
		files->image = file;
	if (!files->symbols && elf_file_section_of_type(file, SHT_SYMTAB))
		files->symbols = file;
	if (!files->debug &&
	    (elf_file_section(file, ".debug_info") || elf_file_section(file, ".debug_frame")))
		files->debug = file;
	if (!search->build_id.size)
		search->build_id = file->build_id;
	if (file == files->image || file == files->symbols || file == files->debug)
		vector_push(&files->owned, file);
	else
		elf_file_destroy(file);
}

static struct error *offer_if_same_build(struct search *search, struct elf_file *file)
{
	if (!search->build_id.size || build_id_equal(&search->build_id, &file->build_id)) {
		offer(search, file);
		return NULL;
	}
	AUTO_TEXT recorded = { 0 };

	build_id_format(&search->build_id, &recorded);
	struct error *error = error_create("%s does not have the recorded build id, %s", file->path,
					   text_string(&recorded));

	elf_file_destroy(file);
	return error;
}

static struct error *try_path(struct search *search, const char *path)
{
	struct elf_file *file;

	TRY(elf_file_open(path, &file));
	return offer_if_same_build(search, file);
}

static struct error *refuse(struct search *search, enum module_state state, struct error *cause)
{
	search->files->refusal = state;
	return cause;
}

// Tries the place whose failure is the one to tell the user of.
static struct error *try_expected_path(struct search *search, const char *path)
{
	struct elf_file *file;
	struct error *error = elf_file_open(path, &file);

	if (!error)
		return refuse(search, MODULE_MISMATCHED, offer_if_same_build(search, file));
	bool is_damaged = error->code == ENOEXEC || error->code == EBADMSG;

	return refuse(search, is_damaged ? MODULE_DAMAGED_ELF : MODULE_MISSING, error);
}

// Tries a place where the file is not expected to be, and frees `path`. Only a build id can vouch
// for what is found.
static void try_guess(struct search *search, char *path)
{
	if (path && search->build_id.size && !is_complete(search->files))
		error_destroy(try_path(search, path));
	free(path);
}

// Frees `path`.
static void try_link_target(struct search *search, const struct debug_link *link, char *path)
{
	struct elf_file *file = NULL;

	if (!is_complete(search->files))
		error_destroy(elf_file_open(path, &file));
	free(path);
	if (!file)
		return;
	if (search->build_id.size && file->build_id.size)
		error_destroy(offer_if_same_build(search, file));
	else if (libdeflate_crc32(0, file->image.data, file->image.size) == link->checksum)
		offer(search, file);
	else
		elf_file_destroy(file);
}

static bool read_debug_link(const struct elf_file *image, struct debug_link *link)
{
	const struct elf_section *section = elf_file_section(image, ".gnu_debuglink");

	if (!section)
		return false;
	struct cursor cursor = elf_file_cursor(image, section->contents);

	link->name = cursor_string(&cursor);
	cursor_take(&cursor, 3 - strlen(link->name) % 4);
	link->checksum = cursor_u32(&cursor);
	return !cursor.overrun;
}

static void follow_debug_link(struct search *search)
{
	const char *path = search->identity->path, *root = search->root;
	int length = basename(path) - path;
	struct debug_link link;

	if (!search->files->image || !read_debug_link(search->files->image, &link))
		return;
	try_link_target(search, &link, xasprintf("%s%.*s%s", root, length, path, link.name));
	try_link_target(search, &link, xasprintf("%s%.*s.debug/%s", root, length, path, link.name));
	try_link_target(search, &link,
			xasprintf("%s" DEBUG_ROOT "%.*s%s", root, length, path, link.name));
}

static enum cache_part image_part(const struct search *search)
{
	return search->identity->kind == MODULE_VDSO ? CACHE_VDSO : CACHE_ELF;
}

static void try_by_build_id(struct search *search)
{
	struct module_identity known = { .build_id = search->build_id };
	struct build_id_digits digits = build_id_digits(&known.build_id);

	if (!known.build_id.size)
		return;
	try_guess(search, search_cache_path(search->context, &known, image_part(search)));
	try_guess(search, xasprintf("%s" DEBUG_ROOT "/.build-id/%.2s/%s.debug", search->root,
				    digits.string, digits.string + 2));
	try_guess(search, search_cache_path(search->context, &known, CACHE_DEBUG));
}

// With no build id to go by, what an archive kept for this very recording is the surest.
static void try_archived(struct search *search)
{
	const enum cache_part parts[] = { image_part(search), CACHE_DEBUG };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		AUTO_FREE char *path =
			search_cache_path(search->context, search->identity, parts[i]);

		if (path)
			error_destroy(try_path(search, path));
	}
}

static bool is_newer_than_recording(const struct search *search, const char *path)
{
	s64 written_at = search->context->host.written_at;
	struct stat status;

	return written_at && !stat(path, &status) && file_modified_at(&status) > written_at;
}

static struct error *try_recorded_path(struct search *search)
{
	const char *path = search->identity->path;

	if (path[0] != '/')
		return error_create("the recording does not say where its file is");
	if (!search->build_id.size && search->context->is_foreign && !*search->root)
		return refuse(search, MODULE_FOREIGN,
			      error_create("%s was recorded on another machine, without a build id",
					   path));
	if (!search->build_id.size && !*search->root && is_newer_than_recording(search, path))
		return refuse(
			search, MODULE_CHANGED,
			error_create(
				"%s has changed since the recording, which has no build id for it; --symfs / takes it on trust",
				path));
	AUTO_FREE char *rooted = xasprintf("%s%s", search->root, path);

	return try_expected_path(search, rooted);
}

static struct error *search_file(struct search *search)
{
	const char *path = search->identity->path;
	// Without a build id, nothing shows that the path still holds the file already found.
	bool is_settled = search->files->image && !search->build_id.size;
	struct error *error = is_settled ? NULL : try_recorded_path(search);

	try_by_build_id(search);
	follow_debug_link(search);
	try_guess(search, xasprintf("%s" DEBUG_ROOT "%s.debug", search->root, path));
	try_guess(search, xasprintf("%s" DEBUG_ROOT "%s", search->root, path));
	return error;
}

static struct error *try_own_vdso(struct search *search)
{
	// A 32-bit task's vDSO has another name, and is not the one that this process has.
	bool is_plausible = search->build_id.size || (search->context->is_same_release &&
						      !strcmp(search->identity->path, "[vdso]"));
	struct elf_file *file = is_plausible ? elf_file_from_own_vdso() : NULL;

	if (!file)
		return error_create("the recorded %s is not this kernel's", search->identity->path);
	return offer_if_same_build(search, file);
}

static struct error *search_vdso(struct search *search)
{
	struct error *error = refuse(search, MODULE_FOREIGN, try_own_vdso(search));

	try_by_build_id(search);
	return error;
}

static struct error *search_vmlinux(struct search *search)
{
	const char *given = search->context->settings.vmlinux;
	const char *release = search->context->host.kernel_release;

	if (search->context->settings.ignores_vmlinux)
		return error_create("--ignore-vmlinux was given");
	if (given)
		return try_expected_path(search, given);
	try_by_build_id(search);
	if (search->identity->path[0] == '/')
		try_guess(search, xasprintf("%s%s", search->root, search->identity->path));
	for (size_t i = 0; release && i < ARRAY_SIZE(vmlinux_places); i++)
		try_guess(search, xasprintf("%s%s%s%s", search->root, vmlinux_places[i].before,
					    release, vmlinux_places[i].after));
	return error_from_errno(ENOENT, "cannot find the recorded kernel's vmlinux");
}

struct error *search_module_files(const struct search_context *context,
				  const struct module_identity *identity, const char *const *places,
				  struct module_files *files)
{
	struct search search = { context, identity, files, context->settings.symfs ?: "",
				 identity->build_id };

	files->refusal = MODULE_MISSING;
	if (!identity->build_id.size &&
	    !(identity->kind == MODULE_KERNEL && context->settings.vmlinux))
		try_archived(&search);
	for (; places && *places && !files->image; places++)
		error_destroy(try_path(&search, *places));
	struct error *error = identity->kind == MODULE_KERNEL ? search_vmlinux(&search) :
			      identity->kind == MODULE_VDSO   ? search_vdso(&search) :
								search_file(&search);

	// A kernel's addresses are not file offsets, so its debug file is enough.
	if (identity->kind == MODULE_KERNEL && !files->image)
		files->image = files->symbols;
	if (!files->image)
		return error ?: error_create("%s holds no code", identity->path);
	error_destroy(error);
	return NULL;
}

void module_files_deinit(struct module_files *files)
{
	vector_for_each(file, &files->owned)
		elf_file_destroy(*file);
	vector_deinit(&files->owned);
}
