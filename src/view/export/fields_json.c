// SPDX-License-Identifier: GPL-2.0-or-later
#include "view/export/fields_json.h"

#include "base/alloc.h"
#include "base/quote.h"

static void format_element(const struct field_value *value, size_t index, struct text *out)
{
	u64 number = field_value_element(value, index);

	if (value->field->type.is_signed)
		text_append_signed(out, (s64)number, 0);
	else
		text_append_unsigned(out, number, 0);
}

static void format_value(const struct field_value *value, struct text *out)
{
	if (value->field->is_text) {
		AUTO_FREE char *string =
			xstrndup((const char *)value->bytes.data, value->bytes.size);

		text_append_json_string(out, string);
	} else if (value->field->layout != FIELD_SCALAR) {
		text_append_char(out, '[');
		for (size_t i = 0; i < field_value_length(value); i++) {
			text_append_repeated(out, ',', i > 0);
			format_element(value, i, out);
		}
		text_append_char(out, ']');
	} else if (field_value_length(value)) {
		format_element(value, 0, out);
	} else {
		text_append_string(out, "null");
	}
}

void fields_format_json(const struct tracepoint *tracepoint, struct bytes raw, struct text *out)
{
	struct field_list fields = tracepoint_own_fields(tracepoint);

	text_append_char(out, '{');
	for (size_t i = 0; i < fields.count; i++) {
		struct field_value value = tracepoint_read_field(tracepoint, &fields.items[i], raw);

		text_append_repeated(out, ',', i > 0);
		text_append_json_string(out, fields.items[i].name);
		text_append_char(out, ':');
		format_value(&value, out);
	}
	text_append_char(out, '}');
}
