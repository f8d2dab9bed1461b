// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/attr_format.h"

// Each list names bits in the order of printing, which is perf's, and ends with a zeroed row.
struct bit_name {
	u64 bit;
	const char *name;
};

// clang-format off
#define NAME(name) { PERF_SAMPLE_##name, #name }
static const struct bit_name sample_bits[] = {
	NAME(IP), NAME(TID), NAME(TIME), NAME(ADDR), NAME(READ), NAME(CALLCHAIN), NAME(ID),
	NAME(CPU), NAME(PERIOD), NAME(STREAM_ID), NAME(RAW), NAME(BRANCH_STACK), NAME(REGS_USER),
	NAME(STACK_USER), NAME(IDENTIFIER), NAME(REGS_INTR), NAME(DATA_SRC), NAME(WEIGHT),
	NAME(PHYS_ADDR), NAME(AUX), NAME(CGROUP), NAME(DATA_PAGE_SIZE), NAME(CODE_PAGE_SIZE),
	NAME(WEIGHT_STRUCT), NAME(TRANSACTION), { 0 },
};
#undef NAME

#define NAME(name) { PERF_FORMAT_##name, #name }
static const struct bit_name read_bits[] = {
	NAME(TOTAL_TIME_ENABLED), NAME(TOTAL_TIME_RUNNING), NAME(ID), NAME(GROUP), NAME(LOST), { 0 },
};
#undef NAME

#define NAME(name) { PERF_SAMPLE_BRANCH_##name, #name }
static const struct bit_name branch_bits[] = {
	NAME(USER), NAME(KERNEL), NAME(HV), NAME(ANY), NAME(ANY_CALL), NAME(ANY_RETURN),
	NAME(IND_CALL), NAME(ABORT_TX), NAME(IN_TX), NAME(NO_TX), NAME(COND), NAME(CALL_STACK),
	NAME(IND_JUMP), NAME(CALL), NAME(NO_FLAGS), NAME(NO_CYCLES), NAME(TYPE_SAVE),
	NAME(HW_INDEX), NAME(PRIV_SAVE), { BIT(19), "COUNTERS" }, { 0 },
};
#undef NAME
// clang-format on

enum notation { DECIMAL, SIGNED, HEX };

struct member {
	const char *name;
	u64 value;
	enum notation notation;
	const struct bit_name *bits;
};

// Bits without a name are given as a number.
static void append_bits(struct text *out, u64 value, const struct bit_name *bits)
{
	for (; bits->name; bits++) {
		if (!(value & bits->bit))
			continue;
		value &= ~bits->bit;
		text_printf(out, "%s%s", bits->name, value ? "|" : "");
	}
	if (value)
		text_printf(out, "%#" PRIx64, value);
}

static void append_value(struct text *out, const struct member *member)
{
	if (member->bits)
		append_bits(out, member->value, member->bits);
	else if (member->notation == HEX)
		text_printf(out, "%#" PRIx64, member->value);
	else if (member->notation == SIGNED)
		text_append_signed(out, (s64)member->value, 0);
	else
		text_append_unsigned(out, member->value, 0);
}

void attr_format(const struct perf_event_attr *attr, const char *lead, const char *equals,
		 struct text *out)
{
	// clang-format off
#define NUMBER(member) { #member, attr->member, DECIMAL, NULL }
#define OTHER(name, member, notation) { name, attr->member, notation, NULL }
#define BITS(member, names) { #member, attr->member, HEX, names }
	const struct member members[] = {
		NUMBER(type),
		NUMBER(size),
		OTHER("config", config, HEX),
		OTHER("{ sample_period, sample_freq }", sample_period, DECIMAL),
		BITS(sample_type, sample_bits),
		BITS(read_format, read_bits),
		NUMBER(disabled), NUMBER(inherit), NUMBER(pinned), NUMBER(exclusive),
		NUMBER(exclude_user), NUMBER(exclude_kernel), NUMBER(exclude_hv),
		NUMBER(exclude_idle), NUMBER(mmap), NUMBER(comm), NUMBER(freq),
		NUMBER(inherit_stat), NUMBER(enable_on_exec), NUMBER(task), NUMBER(watermark),
		NUMBER(precise_ip), NUMBER(mmap_data), NUMBER(sample_id_all), NUMBER(exclude_host),
		NUMBER(exclude_guest), NUMBER(exclude_callchain_kernel),
		NUMBER(exclude_callchain_user), NUMBER(mmap2), NUMBER(comm_exec),
		NUMBER(use_clockid), NUMBER(context_switch), NUMBER(write_backward),
		NUMBER(namespaces), NUMBER(ksymbol), NUMBER(bpf_event), NUMBER(aux_output),
		NUMBER(cgroup), NUMBER(text_poke), NUMBER(build_id), NUMBER(inherit_thread),
		NUMBER(remove_on_exec), NUMBER(sigtrap),
		// Newer than the header, which has them as the first of its reserved bits.
		{ "defer_callchain", attr->__reserved_1 & 1, DECIMAL, NULL },
		{ "defer_output", attr->__reserved_1 >> 1 & 1, DECIMAL, NULL },
		OTHER("{ wakeup_events, wakeup_watermark }", wakeup_events, DECIMAL),
		NUMBER(bp_type),
		OTHER("{ bp_addr, config1 }", config1, HEX),
		OTHER("{ bp_len, config2 }", config2, HEX),
		BITS(branch_sample_type, branch_bits),
		OTHER("sample_regs_user", sample_regs_user, HEX),
		NUMBER(sample_stack_user),
		OTHER("clockid", clockid, SIGNED),
		OTHER("sample_regs_intr", sample_regs_intr, HEX),
		NUMBER(aux_watermark),
		NUMBER(sample_max_stack),
		NUMBER(aux_sample_size),
		NUMBER(sig_data),
	};
#undef NUMBER
#undef OTHER
#undef BITS
	// clang-format on

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (!members[i].value)
			continue;
		text_printf(out, "%s%s%s", lead, members[i].name, equals);
		append_value(out, &members[i]);
		lead = ", ";
	}
}
