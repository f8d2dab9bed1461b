// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/feature/codec.h"

#include "perfdata/format.h"

u64 codec_number(struct codec *codec, u64 value, size_t size)
{
	u32 narrow = value;

	if (codec->direction == CODEC_DECODE)
		return cursor_unsigned(codec->in, size);
	if (codec->direction == CODEC_ENCODE)
		text_append(codec->out, size == sizeof(narrow) ? (void *)&narrow : &value, size);
	return value;
}

void codec_u64(struct codec *codec, u64 *value)
{
	if (codec->direction == CODEC_ENCODE)
		text_append(codec->out, value, sizeof(*value));
	else
		*value = codec->direction == CODEC_DECODE ? cursor_u64(codec->in) : 0;
}

void codec_u32(struct codec *codec, u32 *value)
{
	if (codec->direction == CODEC_ENCODE)
		text_append(codec->out, value, sizeof(*value));
	else
		*value = codec->direction == CODEC_DECODE ? cursor_u32(codec->in) : 0;
}

void codec_s32(struct codec *codec, s32 *value)
{
	codec_u32(codec, (u32 *)value);
}

bool codec_version(struct codec *codec, u64 version, size_t size)
{
	codec->is_unknown_version = codec_number(codec, version, size) != version;
	return !codec->is_unknown_version;
}

static void encode_string(struct codec *codec, const char *string)
{
	size_t length = strlen(string), size = ALIGN_UP(length + 1, PERFDATA_STRING_UNIT);

	codec_number(codec, size, sizeof(u32));
	text_append(codec->out, string, length);
	text_append_repeated(codec->out, '\0', (ptrdiff_t)(size - length));
}

static char *decode_string(struct cursor *in)
{
	struct cursor padded = cursor_slice(in, cursor_u32(in));

	return xstrndup((const char *)padded.position, cursor_remaining(&padded));
}

void codec_string(struct codec *codec, char **string)
{
	if (codec->direction == CODEC_ENCODE) {
		encode_string(codec, *string ?: "");
		return;
	}
	free(*string);
	*string = codec->direction == CODEC_DECODE ? decode_string(codec->in) : NULL;
}

void codec_bytes(struct codec *codec, struct text *bytes, u64 size)
{
	if (codec->direction == CODEC_ENCODE) {
		text_append(codec->out, bytes->data, bytes->size);
		return;
	}
	text_deinit(bytes);
	const u8 *start = codec->direction == CODEC_DECODE ? cursor_take(codec->in, size) : NULL;

	if (start)
		text_append(bytes, start, size);
}

bool codec_continues(const struct codec *codec, bool is_known)
{
	// A pipe pads its features to a multiple of eight bytes.
	if (codec->direction == CODEC_DECODE)
		return cursor_remaining(codec->in) >= sizeof(u64);
	return is_known || codec->direction == CODEC_RELEASE;
}
