// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/disassembly/disassembly.h"

#include "binary/address_array.h"
#include "binary/disassembly/decoder.h"
#include "binary/disassembly/objdump.h"

static const struct {
	u16 machine;
	const struct decoder *decoder;
} decoders[] = {
	{ EM_X86_64, &x86_decoder },
	{ EM_386, &x86_decoder },
	{ EM_AARCH64, &aarch64_decoder },
};

static const struct decoder *decoder_for(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++)
		if (decoders[i].machine == machine)
			return decoders[i].decoder;
	return NULL;
}

static bool is_intel(const struct disassembly_settings *settings)
{
	return settings->style && !strcasecmp(settings->style, "intel");
}

struct error *disassembly_settings_check(const struct disassembly_settings *settings)
{
	if (!settings->style || settings->objdump || is_intel(settings) ||
	    !strcasecmp(settings->style, "att"))
		return NULL;
	return error_create("the disassembler style is 'att' or 'intel', not '%s'\n"
			    "For objdump's other styles, add --objdump objdump.",
			    settings->style);
}

bool address_ranges_contain(const struct address_ranges *ranges, u64 address)
{
	const struct address_range *range = vector_find_by_address(ranges, address);

	return range && address < range->end;
}

void disassembly_add(struct disassembly *disassembly, struct instruction instruction,
		     const struct text *text)
{
	instruction.text = arena_copy(&disassembly->texts, text->data, text->size);
	vector_push(disassembly, instruction);
}

// Where an instruction starts depends on all those before it, so unwanted ones are still measured.
static void decode_all(struct disassembly *disassembly, const struct code *code,
		       const struct address_ranges *wanted, const struct decoder *decoder,
		       void *state)
{
	u64 end = MIN(vector_last(wanted)->end - code->address, code->bytes.size);
	AUTO_TEXT text = { 0 };

	for (size_t done = 0; done < end;) {
		struct bytes rest = { code->bytes.data + done, code->bytes.size - done };
		struct instruction instruction = { .address = code->address + done };

		if (!address_ranges_contain(wanted, instruction.address)) {
			done += decoder->skip(state, rest);
			continue;
		}
		text.size = 0;
		decoder->decode(state, rest, &instruction, &text);
		disassembly_add(disassembly, instruction, &text);
		done += instruction.size;
	}
}

struct error *disassembly_read(struct disassembly *disassembly, const struct code *code,
			       const struct address_ranges *wanted,
			       const struct disassembly_settings *settings)
{
	const struct decoder *decoder = decoder_for(code->machine);
	bool is_in_file = code->file && code->file->is_mapped;
	void *state;

	if (settings->objdump && is_in_file)
		return objdump_read(disassembly, code, wanted, settings);
	if (!decoder)
		return error_create("%s is neither x86 nor AArch64 code%s", code->origin,
				    is_in_file ? "; name an objdump for it with --objdump" : "");
	TRY(decoder->create(code->machine, is_intel(settings) ? SYNTAX_INTEL : SYNTAX_ATT, &state));
	decode_all(disassembly, code, wanted, decoder, state);
	decoder->destroy(state);
	return NULL;
}

void disassembly_deinit(struct disassembly *disassembly)
{
	vector_deinit(disassembly);
	arena_deinit(&disassembly->texts);
}

const struct instruction *disassembly_find(const struct disassembly *disassembly, u64 address)
{
	const struct instruction *found = vector_find_by_address(disassembly, address);

	return found && address - found->address < found->size ? found : NULL;
}
