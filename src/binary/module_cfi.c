// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the unwind rules at an offset of a module.
#include "binary/module_internal.h"

static void load_eh_frame(struct module *module)
{
	cfi_table_load_eh_frame(&module->contents->eh_frame, module_files(module)->image);
}

static void load_debug_frame(struct module *module)
{
	const struct module_files *files = module_files(module);
	bool is_in_image = elf_file_section(files->image, ".debug_frame");

	if (is_in_image || files->debug)
		cfi_table_load_debug_frame(&module->contents->debug_frame,
					   is_in_image ? files->image : files->debug);
}

static bool find_entry(struct module *module, u64 address, struct cfi_entry *entry)
{
	struct module_contents *contents = module->contents;

	module_part_load(&contents->eh_frame_part, module, load_eh_frame);
	if (cfi_table_find(&contents->eh_frame, address, entry))
		return true;
	module_part_load(&contents->debug_frame_part, module, load_debug_frame);
	return cfi_table_find(&contents->debug_frame, address, entry);
}

bool module_find_unwind_row(struct module *module, const struct abi *abi, u64 offset,
			    struct cfi_row *row)
{
	const struct elf_file *image = module_files(module)->image;
	struct cfi_entry entry;
	u64 address;

	if (!image || image->machine != abi->elf_machine ||
	    !elf_file_offset_to_address(image, offset, &address))
		return false;
	if (find_entry(module, address, &entry))
		return cfi_row_at(&entry, address, row);
	return abi_implied_row(abi, image, address, row);
}
