// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit/java_name.h"

static const char *const primitive_types[UINT8_MAX + 1] = {
	['B'] = "byte", ['C'] = "char",	 ['D'] = "double", ['F'] = "float",   ['I'] = "int",
	['J'] = "long", ['S'] = "short", ['V'] = "void",   ['Z'] = "boolean",
};

// These return what follows the part that they read, or NULL if it is malformed.
static const char *append_class(struct text *out, const char *name)
{
	const char *end = strchr(name, ';');

	for (; end && name < end; name++)
		text_append_char(out, *name == '/' ? '.' : *name);
	return end ? end + 1 : NULL;
}

static const char *append_type(struct text *out, const char *type)
{
	size_t dimensions = strspn(type, "[");
	u8 letter = type[dimensions];
	const char *rest = type + dimensions + 1;

	if (letter == 'L')
		rest = append_class(out, rest);
	else if (primitive_types[letter])
		text_append_string(out, primitive_types[letter]);
	else
		return NULL;
	while (dimensions--)
		text_append_string(out, "[]");
	return rest;
}

static const char *append_parameters(struct text *out, const char *types)
{
	for (const char *separator = ""; types && *types != ')'; separator = ", ") {
		text_append_string(out, separator);
		types = append_type(out, types);
	}
	return types;
}

static bool append_method(struct text *out, const char *name)
{
	const char *closing = strrchr(name, ')');
	const char *end = *name == 'L' && closing ? append_type(out, closing + 1) : NULL;

	if (!end || *end)
		return false;
	text_append_char(out, ' ');
	const char *method = append_type(out, name);
	const char *opening = method ? strchr(method, '(') : NULL;

	if (!opening)
		return false;
	text_append_char(out, '.');
	text_append(out, method, opening + 1 - method);
	if (append_parameters(out, opening + 1) != closing)
		return false;
	text_append_char(out, ')');
	return true;
}

bool java_name_append(struct text *out, const char *name)
{
	size_t start = out->size;

	if (append_method(out, name))
		return true;
	out->size = start;
	return false;
}
