// SPDX-License-Identifier: GPL-2.0-or-later
// The fields of a tracepoint's payload.
#pragma once

#include "base/text.h"
#include "perfdata/tracefmt/integer_type.h"
#include "perfdata/tracefmt/payload.h"

enum field_layout {
	FIELD_SCALAR,
	// With a size of zero, it takes the rest of the payload.
	FIELD_ARRAY,
	// The field holds the length and offset of an array elsewhere in the payload.
	FIELD_DATA_LOC,
	// The same, with the offset counted from the end of the field.
	FIELD_REL_LOC,
};

struct field {
	const char *name;
	u32 offset;
	u32 size;
	enum field_layout layout;
	// Of the value, or of one element.
	struct integer_type type;
	bool is_pointer;
	bool is_long;
	// An array of bytes, and one that is declared as of char.
	bool may_be_text;
	bool is_text;
};

struct field_list {
	const struct field *items;
	size_t count;
};

// Reads "\tfield:TYPE NAME;\toffset:N;\tsize:N;\tsigned:N;". The name is left in `line`.
bool field_parse(struct field *field, char *line, u8 long_size);
// The bytes of the value, or as many of them as the payload has.
struct bytes field_bytes(const struct field *field, const struct payload *payload);
// Prints the value with only its type to go by; "?" if the payload ends before it.
void field_format(const struct field *field, const struct payload *payload, struct text *out);

static inline u64 field_number(const struct field *field, const struct payload *payload)
{
	return integer_convert(
		payload_load(payload, payload->bytes, field->offset, field->type.size),
		field->type);
}

// A field of one payload, as an array: a scalar is one element.
struct field_value {
	const struct field *field;
	struct bytes bytes;
	const struct traced_kernel *kernel;
};

// How many elements the payload has.
static inline size_t field_value_length(const struct field_value *value)
{
	return value->bytes.size / value->field->type.size;
}

// Sign-extended if its type is signed. Zero past the end.
static inline u64 field_value_element(const struct field_value *value, size_t index)
{
	struct integer_type type = value->field->type;

	return integer_convert(payload_load(&(struct payload){ .kernel = value->kernel },
					    value->bytes, index * type.size, type.size),
			       type);
}
