// SPDX-License-Identifier: GPL-2.0-or-later
// Finds the call frame information for an address in .eh_frame or .debug_frame.
#pragma once

#include "binary/elf/elf_file.h"

struct cfi_index_entry {
	u64 start;
	u64 offset;
};

// A zeroed table is empty. Once loaded it never changes.
struct cfi_table {
	struct bytes section;
	// Where the section is in memory: .eh_frame's pointers are relative to their own place.
	u64 address;
	bool is_eh_frame;
	bool swap;
	u8 word_size;
	// The linker's sorted index, in .eh_frame_hdr, and the address that it is relative to.
	struct bytes linker_index;
	u64 linker_index_base;
	// Made here if there is no such index.
	VECTOR(struct cfi_index_entry) index;
	struct arena storage;
};

// A function's frame description entry, with what it takes from its common entry.
struct cfi_entry {
	const struct cfi_table *table;
	u64 start;
	u64 size;
	u64 code_alignment;
	s64 data_alignment;
	u64 return_register;
	u8 pointer_encoding;
	bool has_augmentation_data;
	bool is_signal_frame;
	struct cursor common_instructions;
	struct cursor instructions;
};

void cfi_table_load_eh_frame(struct cfi_table *table, const struct elf_file *file);
void cfi_table_load_debug_frame(struct cfi_table *table, const struct elf_file *file);
// For a section that is in no file: set the first five members, and then call this.
void cfi_table_build_index(struct cfi_table *table);
bool cfi_table_find(const struct cfi_table *table, u64 address, struct cfi_entry *entry);
void cfi_table_deinit(struct cfi_table *table);

// Reads a code address from among an entry's instructions.
u64 cfi_entry_read_address(const struct cfi_entry *entry, struct cursor *cursor);
