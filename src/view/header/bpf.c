// SPDX-License-Identifier: GPL-2.0-or-later
// The header's lines about BPF programs, whose functions are named through their BTF.
#include <linux/bpf.h>
#include <linux/btf.h>

#include "view/header/features.h"

// What follows a struct btf_type: so many bytes once, and so many for each member.
static const struct {
	u8 fixed;
	u8 each;
} type_tails[NR_BTF_KINDS] = {
	[BTF_KIND_INT] = { sizeof(u32), 0 },
	[BTF_KIND_ARRAY] = { sizeof(struct btf_array), 0 },
	[BTF_KIND_STRUCT] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { 0, sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { 0, sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { 0, sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { sizeof(struct btf_var), 0 },
	[BTF_KIND_DATASEC] = { 0, sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { sizeof(struct btf_decl_tag), 0 },
	[BTF_KIND_ENUM64] = { 0, sizeof(struct btf_enum64) },
};

static struct cursor cursor_at(const struct text *bytes, u64 offset)
{
	struct cursor cursor = cursor_over(bytes->data, bytes->size, false);

	cursor_take(&cursor, offset);
	return cursor;
}

// Fills a struct that older kernels have a shorter form of.
static void copy_struct(void *to, size_t size, const struct text *bytes)
{
	memset(to, 0, size);
	if (bytes->size)
		memcpy(to, bytes->data, MIN(size, bytes->size));
}

static void collect_names(struct map *names, const struct recorded_btf *btf)
{
	struct btf_header header;

	copy_struct(&header, sizeof(header), &btf->data);
	struct cursor rest = cursor_at(&btf->data, (u64)header.hdr_len + header.type_off);
	struct cursor types = cursor_slice(&rest, header.type_len);

	for (u32 id = 1; cursor_remaining(&types); id++) {
		u64 name_offset = (u64)header.hdr_len + header.str_off + cursor_u32(&types);
		u32 info = cursor_u32(&types), kind = BTF_INFO_KIND(info);

		if (kind >= NR_BTF_KINDS)
			return;
		cursor_take(&types, sizeof(u32) + type_tails[kind].fixed +
					    (u64)type_tails[kind].each * BTF_INFO_VLEN(info));
		if (kind == BTF_KIND_FUNC) {
			struct cursor name = cursor_at(&btf->data, name_offset);

			map_claim(names, map_key_pair(btf->id, id))->pointer =
				(void *)cursor_string(&name);
		}
	}
}

// Returns false if the program's data has no such function.
static bool print_function(struct text *out, const struct bpf_prog_info *info,
			   const struct text *data, u32 index, const struct map *names)
{
	struct cursor tags = cursor_at(data, info->prog_tags + (u64)index * BPF_TAG_SIZE);
	struct cursor addresses = cursor_at(data, info->jited_ksyms + index * sizeof(u64));
	struct cursor sizes = cursor_at(data, info->jited_func_lens + index * sizeof(u32));
	struct cursor types =
		cursor_at(data, info->func_info + (u64)index * info->func_info_rec_size +
					offsetof(struct bpf_func_info, type_id));
	const char *name = map_get_pointer(names, map_key_pair(info->btf_id, cursor_u32(&types)));

	text_append_string(out, "bpf_prog_");
	for (int i = 0; i < BPF_TAG_SIZE; i++)
		text_append_hex_digits(out, cursor_u8(&tags), 2);
	if (name || info->nr_jited_ksyms > 1) {
		text_append_char(out, '_');
		text_append_name(out, name ?: "F", 0);
	} else if (info->name[0]) {
		text_append_char(out, '_');
		text_append_escaped(out, info->name, strnlen(info->name, sizeof(info->name)));
	}
	text_printf(out, " addr 0x%" PRIx64, cursor_u64(&addresses));
	text_printf(out, " size %u\n", cursor_u32(&sizes));
	return !addresses.overrun;
}

static void print_program(struct text *out, const struct recorded_bpf_program *program,
			  const struct map *names)
{
	struct bpf_prog_info info;

	copy_struct(&info, sizeof(info), &program->info);
	text_printf(out, "# bpf_prog_info %u:%c", info.id, info.nr_jited_ksyms == 1 ? ' ' : '\n');
	for (u32 i = 0; i < info.nr_jited_ksyms; i++) {
		if (info.nr_jited_ksyms > 1)
			text_printf(out, "# \tsub_prog %u: ", i);
		if (!print_function(out, &info, &program->data, i, names))
			return;
	}
}

void header_format_bpf_programs(const struct recording_info *info, struct text *out)
{
	// Function names by (BTF id, type id).
	struct map names = { 0 };

	vector_for_each(btf, &info->btfs)
		collect_names(&names, btf);
	vector_for_each(program, &info->bpf_programs)
		print_program(out, program, &names);
	map_deinit(&names);
}
