// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/elf/elf_symbols.h"

static size_t symbol_size(const struct elf_file *file)
{
	return file->word_size == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static Elf64_Sym read_symbol(const struct elf_file *file, struct cursor *cursor)
{
	Elf64_Sym symbol = { .st_name = cursor_u32(cursor) };

	if (file->word_size == 4) {
		symbol.st_value = cursor_u32(cursor);
		symbol.st_size = cursor_u32(cursor);
	}
	symbol.st_info = cursor_u8(cursor);
	symbol.st_other = cursor_u8(cursor);
	symbol.st_shndx = cursor_u16(cursor);
	if (file->word_size == 8) {
		symbol.st_value = cursor_u64(cursor);
		symbol.st_size = cursor_u64(cursor);
	}
	return symbol;
}

// NULL unless the symbol is defined in a section that is loaded.
static const struct elf_section *section_of(const struct elf_file *file, const Elf64_Sym *symbol)
{
	if (symbol->st_shndx >= MIN(file->sections.count, (size_t)SHN_LORESERVE))
		return NULL;
	const struct elf_section *section = &file->sections.items[symbol->st_shndx];

	if (file->type == ET_REL && strcmp(section->name, ".text"))
		return NULL;
	return section->flags & SHF_ALLOC ? section : NULL;
}

static bool is_wanted(const Elf64_Sym *symbol, const struct elf_section *section, const char *name)
{
	u8 visibility = ELF64_ST_VISIBILITY(symbol->st_other);

	switch (ELF64_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
	case STT_GNU_IFUNC:
	case STT_OBJECT:
		return true;
	case STT_NOTYPE:
		// On Arm and RISC-V, "$x" and the like only mark where code and data alternate.
		return name[0] != '$' && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
		       (strstr(section->name, "text") || strstr(section->name, "data"));
	default:
		return false;
	}
}

static struct symbol_entry make_entry(const struct elf_file *file, const Elf64_Sym *symbol,
				      const struct elf_section *section, const char *name)
{
	bool has_thumb_bit = file->machine == EM_ARM && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
	u64 start = symbol->st_value & ~(u64)has_thumb_bit;
	u64 section_end = section->address + section->size;
	u64 size = symbol->st_size ?: section_end - MIN(start, section_end);

	return (struct symbol_entry){
		.start = start,
		.name = name,
		.size = MIN(size, UINT32_MAX),
		.binding = ELF64_ST_BIND(symbol->st_info),
		.is_unsized = !symbol->st_size,
	};
}

void elf_symbols_add(struct symbol_table *table, const struct elf_file *file, u32 type)
{
	const struct elf_section *symbols = elf_file_section_of_type(file, type);
	const struct elf_section *names = symbols ? elf_file_linked_section(file, symbols) : NULL;

	if (!names)
		return;
	struct cursor cursor = elf_file_cursor(file, symbols->contents);
	size_t count = symbols->contents.size / symbol_size(file);

	vector_reserve(table, table->count + count);
	while (count--) {
		Elf64_Sym symbol = read_symbol(file, &cursor);
		const struct elf_section *section = section_of(file, &symbol);
		const char *name = string_table_get(names->contents, symbol.st_name);

		if (section && symbol.st_name && is_wanted(&symbol, section, name))
			vector_push(table, make_entry(file, &symbol, section, name));
	}
	symbol_table_finish(table);
}

const char *elf_symbol_name(const struct elf_file *file, const struct elf_section *symbols,
			    u64 index)
{
	const struct elf_section *names = elf_file_linked_section(file, symbols);
	struct cursor cursor = elf_file_cursor(file, symbols->contents);

	cursor_take_array(&cursor, index, symbol_size(file));
	return names ? string_table_get(names->contents, cursor_u32(&cursor)) : "";
}
