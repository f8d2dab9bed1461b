// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/elf/elf_plt.h"

#include "base/container/map.h"
#include "base/parse.h"
#include "binary/elf/elf_symbols.h"

#define X86_ENDBR64 "\xf3\x0f\x1e\xfa"
#define X86_BND_PREFIX "\xf2"
#define X86_JUMP_THROUGH_RIP "\xff\x25"

#define AARCH64_BTI_C 0xd503245f
#define AARCH64_BR_X17 0xd61f0220
#define AARCH64_IS_ADRP_X16(word) (((word)&0x9f00001f) == 0x90000010)
#define AARCH64_IS_LDR_X17_FROM_X16(word) (((word)&0xffc003ff) == 0xf9400211)

struct plt_reader {
	const struct elf_file *file;
	const struct symbol_table *symbols;
	struct symbol_table *stubs;
	VECTOR(struct symbol_entry) unnamed;
	// From the address of a slot to its stub's index in `unnamed`, plus one.
	struct map stub_by_slot;
};

static bool is_plt(const struct elf_section *section)
{
	return starts_with(section->name, ".plt") || !strcmp(section->name, ".iplt");
}

bool elf_plt_holds(const struct elf_file *file, u64 address)
{
	vector_for_each(section, &file->sections)
		if (address - section->address < section->size && is_plt(section))
			return true;
	return false;
}

static void add_stub(struct plt_reader *reader, u64 start, u32 size, u64 slot)
{
	vector_push(&reader->unnamed,
		    (struct symbol_entry){ .start = start, .size = size, .binding = STB_GLOBAL });
	map_claim(&reader->stub_by_slot, slot)->value = reader->unnamed.count;
}

static bool skip_code(struct cursor *code, const char *expected)
{
	size_t size = strlen(expected);

	return cursor_remaining(code) >= size && !memcmp(code->position, expected, size) &&
	       cursor_take(code, size);
}

// Stubs are 8 or 16 bytes long, and not every linker says which.
static void decode_x86_64(struct plt_reader *reader, const struct elf_section *section)
{
	for (u64 offset = 0; offset < section->contents.size; offset += 8) {
		struct cursor code = elf_file_cursor(reader->file, section->contents);

		cursor_take(&code, offset);
		skip_code(&code, X86_ENDBR64);
		skip_code(&code, X86_BND_PREFIX);
		if (!skip_code(&code, X86_JUMP_THROUGH_RIP))
			continue;
		s32 displacement = cursor_u32(&code);
		u64 length = code.position - section->contents.data - offset;
		bool has_lazy_half = skip_code(&code, "\x68"); // push
		u32 size = length > 8 || has_lazy_half ? 16 : 8;
		u64 start = section->address + offset;

		add_stub(reader, start, size, start + length + displacement);
		offset += size - 8;
	}
}

static u64 aarch64_slot(u64 address, u32 adrp, u32 ldr)
{
	u64 pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	s64 distance = (s64)(pages << 43) >> 31;

	return (address & ~UINT64_C(0xfff)) + distance + (ldr >> 10 & 0xfff) * sizeof(u64);
}

static void decode_aarch64(struct plt_reader *reader, const struct elf_section *section)
{
	// Instructions are little-endian whatever the data is.
	struct cursor code = cursor_over(section->contents.data, section->contents.size,
					 __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	u32 previous = 0, before_previous = 0;
	u64 start = 0, slot = 0;

	for (u64 address = section->address; cursor_remaining(&code); address += 4) {
		u32 word = cursor_u32(&code);

		if (AARCH64_IS_ADRP_X16(previous) && AARCH64_IS_LDR_X17_FROM_X16(word)) {
			start = address - (before_previous == AARCH64_BTI_C ? 8 : 4);
			slot = aarch64_slot(address - 4, previous, word);
		} else if (word == AARCH64_BR_X17 && slot) {
			add_stub(reader, start, address + 4 - start, slot);
			slot = 0;
		}
		before_previous = previous;
		previous = word;
	}
}

static const char *indirect_function_name(const struct plt_reader *reader, u64 resolver)
{
	struct symbol_aliases aliases = symbol_table_find(reader->symbols, resolver);
	AUTO_TEXT name = { 0 };

	if (!aliases.count || aliases.items->start != resolver)
		return "";
	return symbol_aliases_choose(&aliases, false, &name)->name;
}

static void name_stubs(struct plt_reader *reader, const struct elf_section *relocations)
{
	const struct elf_section *symbols = elf_file_linked_section(reader->file, relocations);
	struct cursor cursor = elf_file_cursor(reader->file, relocations->contents);

	while (cursor_remaining(&cursor) >= sizeof(Elf64_Rela)) {
		size_t ordinal = map_get(&reader->stub_by_slot, cursor_u64(&cursor));
		u64 symbol = ELF64_R_SYM(cursor_u64(&cursor));
		u64 addend = cursor_u64(&cursor);

		if (!ordinal)
			continue;
		struct symbol_entry stub = reader->unnamed.items[ordinal - 1];

		stub.name = symbol && symbols ? elf_symbol_name(reader->file, symbols, symbol) :
						indirect_function_name(reader, addend);
		vector_push(reader->stubs, stub);
	}
}

void elf_plt_read(struct symbol_table *stubs, const struct elf_file *file,
		  const struct symbol_table *symbols)
{
	struct plt_reader reader = { .file = file, .symbols = symbols, .stubs = stubs };

	if (file->word_size != 8)
		return;
	vector_for_each(section, &file->sections) {
		if (is_plt(section) && file->machine == EM_X86_64)
			decode_x86_64(&reader, section);
		else if (is_plt(section) && file->machine == EM_AARCH64)
			decode_aarch64(&reader, section);
	}
	vector_for_each(section, &file->sections)
		if (section->type == SHT_RELA && section->flags & SHF_ALLOC)
			name_stubs(&reader, section);
	symbol_table_finish(stubs);
	vector_deinit(&reader.unnamed);
	map_deinit(&reader.stub_by_slot);
}
