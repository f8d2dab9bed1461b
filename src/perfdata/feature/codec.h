// SPDX-License-Identifier: GPL-2.0-or-later
// Lets one function describe a layout, and the same function read it, write it and free it, so
// that the three cannot disagree. The function hands each member to a codec_*() call, in order.
#pragma once

#include "base/container/vector.h"
#include "base/cursor.h"
#include "base/text.h"

enum codec_direction { CODEC_DECODE, CODEC_ENCODE, CODEC_RELEASE };

struct codec {
	enum codec_direction direction;
	// For decoding, into zeroed members. Damage shows as an overrun.
	struct cursor *in;
	// For encoding, which changes no member.
	struct text *out;
	// Decoding stopped at a version that it does not know.
	bool is_unknown_version;
};

void codec_u32(struct codec *codec, u32 *value);
void codec_s32(struct codec *codec, s32 *value);
void codec_u64(struct codec *codec, u64 *value);
// A number of `size` bytes that is no member: passes `value`, and returns what is in the data.
u64 codec_number(struct codec *codec, u64 value, size_t size);
// A number of `size` bytes that has to be `version`. Returns whether to go on.
bool codec_version(struct codec *codec, u64 version, size_t size);
// A u32 size, then text padded with NULs. Decoding never gives NULL; encoding takes it as "".
void codec_string(struct codec *codec, char **string);
void codec_bytes(struct codec *codec, struct text *bytes, u64 size);
// Whether a part that later revisions added comes next; `is_known` if there is one to write.
bool codec_continues(const struct codec *codec, bool is_known);

static inline bool codec_failed(const struct codec *codec)
{
	return codec->direction == CODEC_DECODE && codec->in->overrun;
}

// `total` items of a vector, each through codec_item(codec, &item). The vector grows as items
// are read, so a false count costs no more memory than the data could fill.
#define codec_items(codec, vector, total, codec_item)                                        \
	do {                                                                                 \
		u64 total_ = (total);                                                        \
		if ((codec)->direction != CODEC_DECODE)                                      \
			total_ = (vector)->count;                                            \
		for (size_t index_ = 0; index_ < total_ && !codec_failed(codec); index_++) { \
			vector_extend_to(vector, index_ + 1);                                \
			codec_item(codec, &(vector)->items[index_]);                         \
		}                                                                            \
		if ((codec)->direction == CODEC_RELEASE)                                     \
			vector_deinit(vector);                                               \
	} while (0)

// A count of the given integer type, then that many items.
#define codec_list(codec, count_type, vector, codec_item)                                    \
	codec_items(codec, vector, codec_number(codec, (vector)->count, sizeof(count_type)), \
		    codec_item)
