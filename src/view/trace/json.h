// SPDX-License-Identifier: GPL-2.0-or-later
// The members of a trace's JSON objects. Every object starts with its type, so each of these starts
// with a comma.
#pragma once

#include "base/quote.h"

static inline void json_begin(struct text *out, const char *type)
{
	text_append_string(out, "{\"type\":\"");
	text_append_string(out, type);
	text_append_char(out, '"');
}

static inline void json_key(struct text *out, const char *key)
{
	text_append_string(out, ",\"");
	text_append_string(out, key);
	text_append_string(out, "\":");
}

static inline void json_unsigned(struct text *out, const char *key, u64 value)
{
	json_key(out, key);
	text_append_unsigned(out, value, 0);
}

// `value` may be NULL.
static inline void json_string(struct text *out, const char *key, const char *value)
{
	json_key(out, key);
	if (value)
		text_append_json_string(out, value);
	else
		text_append_string(out, "null");
}

static inline void json_bool(struct text *out, const char *key, bool value)
{
	json_key(out, key);
	text_append_string(out, value ? "true" : "false");
}

static inline void json_thread(struct text *out, s32 pid, s32 tid, const char *comm)
{
	json_key(out, "pid");
	text_append_signed(out, pid, 0);
	json_key(out, "tid");
	text_append_signed(out, tid, 0);
	json_string(out, "comm", comm);
}
