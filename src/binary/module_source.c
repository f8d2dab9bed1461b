// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the source code at an offset of a module.
#include "binary/dwarf/source_index.h"
#include "binary/module_internal.h"

static void load_source(struct module *module)
{
	const struct module_files *files = module_files(module);
	struct module_contents *contents = module->contents;

	// A kernel module's debug information means nothing until it is relocated.
	if (!files->image || !files->debug || files->debug->type == ET_REL)
		return;
	contents->source = source_index_create(files->debug, module_demangles(module));
	if (module->identity.kind == MODULE_KERNEL)
		contents->vmlinux_displacement = kernel_vmlinux_displacement(module);
}

static bool to_address(const struct module *module, u64 offset, u64 *address)
{
	if (module->identity.kind != MODULE_KERNEL)
		return elf_file_offset_to_address(module->contents->files.image, offset, address);
	*address = offset + module->contents->vmlinux_displacement;
	return true;
}

struct source_frames module_find_source(struct module *module, u64 offset)
{
	struct module_contents *contents = module->contents;
	struct source_frames frames = { 0 };
	u64 address;

	module_part_lock(&contents->source_part, module, load_source);
	if (contents->source && to_address(module, offset, &address))
		frames = source_index_find(contents->source, address);
	module_part_unlock(&contents->source_part);
	return frames;
}
