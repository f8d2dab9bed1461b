// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/tracefmt/field.h"

#include <ctype.h>

#include "base/parse.h"

static bool read_attribute(const char *attributes, const char *label, u32 *value)
{
	const char *found = strstr(attributes, label);

	if (found)
		*value = strtoul(found + strlen(label), NULL, 10);
	return found;
}

static bool is_integer_size(u64 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

// Cuts "[N]" off the end of a declaration, and returns N or 0.
static u64 cut_dimension(struct field *field, char *declaration)
{
	char *bracket = strchr(declaration, '[');

	if (!bracket || !ends_with(declaration, "]"))
		return 0;
	field->layout = FIELD_ARRAY;
	*bracket = '\0';
	return strtoull(bracket + 1, NULL, 0);
}

// Splits "TYPE NAME" in place and returns the name, or NULL.
static const char *cut_name(char *declaration)
{
	char *name = declaration + strlen(declaration);

	while (name > declaration && (isalnum((u8)name[-1]) || strchr("_.", name[-1])))
		name--;
	if (name == declaration || !*name)
		return NULL;
	name[-1] = '\0';
	return name;
}

static u8 element_size(const struct field *field, const char *type, u64 dimension, u8 long_size)
{
	if (field->layout == FIELD_SCALAR)
		return is_integer_size(field->size) ? field->size : 1;
	if (dimension && is_integer_size(field->size / dimension))
		return field->size / dimension;
	return field->is_pointer ? long_size : (integer_type_parse(type, long_size).size ?: 1);
}

bool field_parse(struct field *field, char *line, u8 long_size)
{
	u32 is_signed = false;

	*field = (struct field){ .layout = FIELD_SCALAR };
	strsep(&line, ":");
	char *type = strsep(&line, ";");

	if (!line || !read_attribute(line, "offset:", &field->offset) ||
	    !read_attribute(line, "size:", &field->size))
		return false;
	// Kernels before 2.6.33 do not say.
	read_attribute(line, "signed:", &is_signed);

	u64 dimension = cut_dimension(field, type);

	field->is_pointer = strchr(type, '*');
	field->name = cut_name(type);
	if (!field->name)
		return false;
	field->is_long = strstr(type, "long");
	field->may_be_text = strstr(type, "char") || strstr(type, "u8") || strstr(type, "s8");
	if (starts_with(type, "__data_loc"))
		field->layout = FIELD_DATA_LOC;
	else if (starts_with(type, "__rel_loc"))
		field->layout = FIELD_REL_LOC;
	else if (!is_integer_size(field->size))
		field->layout = FIELD_ARRAY;
	field->is_text = field->layout != FIELD_SCALAR && strstr(type, "char") &&
			 !strstr(type, "unsigned") && !field->is_pointer;
	field->type.size = element_size(field, type, dimension, long_size);
	field->type.is_signed = is_signed;
	return true;
}

struct bytes field_bytes(const struct field *field, const struct payload *payload)
{
	if (field->layout == FIELD_SCALAR || field->layout == FIELD_ARRAY)
		return bytes_clip(payload->bytes, field->offset, field->size ?: UINT64_MAX);

	u32 location = payload_load(payload, payload->bytes, field->offset, field->size);
	u64 base = field->layout == FIELD_REL_LOC ? (u64)field->offset + field->size : 0;

	return bytes_clip(payload->bytes, base + (location & 0xffff), location >> 16);
}

static void format_array(const struct field *field, struct bytes array, struct text *out)
{
	size_t length = 0;

	while (length < array.size && (isprint(array.data[length]) || isspace(array.data[length])))
		length++;
	if (field->may_be_text && (length == array.size || !array.data[length])) {
		text_append_escaped(out, (const char *)array.data, length);
		return;
	}
	text_append_string(out, "ARRAY[");
	for (size_t i = 0; i < array.size; i++) {
		if (i)
			text_append_string(out, ", ");
		text_append_hex_digits(out, array.data[i], 2);
	}
	text_append_char(out, ']');
}

static void format_scalar(const struct field *field, u64 value, struct text *out)
{
	// A long of unknown purpose is most often an address.
	if (field->is_pointer || (field->is_long && (!field->type.is_signed || field->size == 4))) {
		text_append_string(out, "0x");
		text_append_hex(out, integer_bits(value, field->type), 0);
	} else if (field->type.is_signed) {
		text_append_signed(out, (s64)value, field->size == 2 ? 2 : 0);
	} else {
		text_append_unsigned(out, value, 0);
	}
}

void field_format(const struct field *field, const struct payload *payload, struct text *out)
{
	if ((u64)field->offset + field->size > payload->bytes.size)
		text_append_char(out, '?');
	else if (field->layout == FIELD_SCALAR)
		format_scalar(field, field_number(field, payload), out);
	else
		format_array(field, field_bytes(field, payload), out);
}
