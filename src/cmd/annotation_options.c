// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/annotation_options.h"

#include "base/parse.h"
#include "base/terminal/suggest.h"

#define SECTION "annotate."

static struct error *parse_percent_type(void *field, const char *value)
{
	static const char *const names[] = { "local-period", "local-hits", "global-period",
					     "global-hits" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(value, names[i])) {
			*(struct percent_type *)field =
				(struct percent_type){ .is_global = i / 2, .counts_hits = i % 2 };
			return NULL;
		}
	}
	return error_create(
		"expects local-period, local-hits, global-period or global-hits, not '%s'", value);
}

#define OPTION_SETTINGS struct annotation_request
const struct option_spec annotation_options[] = {
	OPT_CHOICE(0, "source", source, "show source between the instructions (default)"),
	OPT_FLAG(0, "asm-raw", options.style.shows_bytes, "show the bytes of each instruction"),
	OPT_STRING('M', "disassembler-style", options.settings.disassembly.style, "att|intel",
		   "the syntax of x86 code; with --objdump, anything that its -M takes"),
	OPT_STRING(0, "objdump", options.settings.disassembly.objdump, "program",
		   "disassemble with this, as other machines than x86 and AArch64 need"),
	OPT_STRING(0, "prefix", options.settings.prefix, "directory",
		   "look for source files under this"),
	OPT_U32(0, "prefix-strip", options.settings.stripped_directories, "n",
		"with --prefix, first drop this many directories from their paths"),
	OPT_CALLBACK(0, "percent-type", options.style.percent_type, "type", parse_percent_type,
		     "shares of the function (local) or of everything (global):\n"
		     "local-period (default), local-hits, global-period or global-hits"),
	OPT_END,
};

// What the config can say.
struct preferences {
	struct annotate_style style;
	struct disassembly_settings disassembly;
	bool shows_period;
	bool shows_samples;
};

enum key_type { KEY_FLAG, KEY_NEGATED_FLAG, KEY_STRING, KEY_OFFSET_LEVEL };

#define KEY(name, type, member)                                          \
	{                                                                \
		SECTION name, type, offsetof(struct preferences, member) \
	}
static const struct key {
	const char *name;
	enum key_type type;
	size_t offset;
} keys[] = {
	KEY("disassembler_style", KEY_STRING, disassembly.style),
	KEY("hide_src_code", KEY_FLAG, style.hides_source),
	KEY("jump_arrows", KEY_NEGATED_FLAG, style.hides_arrows),
	KEY("objdump", KEY_STRING, disassembly.objdump),
	KEY("offset_level", KEY_OFFSET_LEVEL, style.offset_level),
	KEY("show_linenr", KEY_NEGATED_FLAG, style.hides_line_numbers),
	KEY("show_nr_jumps", KEY_FLAG, style.counts_jumps),
	KEY("show_nr_samples", KEY_FLAG, shows_samples),
	KEY("show_total_period", KEY_FLAG, shows_period),
	KEY("use_offset", KEY_NEGATED_FLAG, style.is_verbatim),
};

static struct error *set_key(const struct key *key, const struct config_entry *entry, void *field)
{
	u64 level;
	bool flag;

	if (key->type == KEY_STRING) {
		*(const char **)field = entry->value;
	} else if (key->type == KEY_OFFSET_LEVEL) {
		if (!parse_u64(entry->value, &level) || !level)
			return error_create("%s is 1, 2 or 3, not '%s'", key->name, entry->value);
		*(enum offset_level *)field = MIN(level, (u64)OFFSETS_OF_ALL);
	} else {
		if (!config_parse_flag(entry->value, &flag))
			return error_create("%s is true or false, not '%s'", key->name,
					    entry->value);
		*(bool *)field = flag == (key->type == KEY_FLAG);
	}
	return NULL;
}

static struct error *apply_entry(const struct config_entry *entry, struct preferences *preferences)
{
	struct suggestions suggestions = { .typed = entry->key };

	for (const struct key *key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		if (!strcmp(entry->key, key->name))
			return set_key(key, entry, (char *)preferences + key->offset);
		suggestions_offer(&suggestions, key->name);
	}
	return suggestions_hint(&suggestions, "", error_create("%s is not used", entry->key));
}

static struct error *read_preferences(struct config *config, struct preferences *preferences)
{
	TRY(config_load(config));
	vector_for_each(entry, config) {
		struct error *error =
			starts_with(entry->key, SECTION) ? apply_entry(entry, preferences) : NULL;

		if (error)
			warning_report("%s: %s", entry->origin, error->message);
		error_destroy(error);
	}
	return NULL;
}

struct error *annotation_request_settle(struct annotation_request *request)
{
	struct annotation_settings *settings = &request->options.settings;
	struct disassembly_settings *disassembly = &settings->disassembly;
	struct annotate_style *style = &request->options.style;
	struct preferences preferred = { .style = *style };

	if (settings->stripped_directories && !settings->prefix)
		return error_create("--prefix-strip needs --prefix");
	preferred.style.offset_level = OFFSETS_OF_TARGETS;
	TRY(read_preferences(&request->config, &preferred));
	*style = preferred.style;
	if (request->source != CHOICE_UNSET)
		style->hides_source = request->source == CHOICE_NO;
	if (style->unit == COST_PERCENT && (preferred.shows_period || preferred.shows_samples))
		style->unit = preferred.shows_period ? COST_PERIOD : COST_SAMPLES;
	disassembly->style = disassembly->style ?: preferred.disassembly.style;
	disassembly->objdump = disassembly->objdump ?: preferred.disassembly.objdump;
	return disassembly_settings_check(disassembly);
}

void annotation_request_deinit(struct annotation_request *request)
{
	config_deinit(&request->config);
}
