// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/call.h"

#include <linux/magic.h>

#include "base/cursor.h"
#include "capture/trace/wire.h"

#ifndef PID_FS_MAGIC
#define PID_FS_MAGIC 0x50494446
#endif

// Returns the piece's data, or NULL after the last piece.
static inline const u8 *next_piece(struct cursor *pieces, struct piece_header *header)
{
	const u8 *start = cursor_take(pieces, sizeof(*header));

	if (!start)
		return NULL;
	memcpy(header, start, sizeof(*header));
	return cursor_take(pieces, ALIGN_UP((u64)header->size, PIECE_ALIGNMENT));
}

static void add_memory(struct piece_list *list, struct bytes sent)
{
	struct cursor pieces = cursor_over(sent.data, sent.size, false);
	struct piece_header header;

	for (const u8 *data; (data = next_piece(&pieces, &header));) {
		if (header.kind == PIECE_INPUT || header.kind == PIECE_OUTPUT)
			vector_push(list, (struct syscall_piece){ header.address, data, header.size,
								  header.kind == PIECE_OUTPUT });
	}
}

// The first piece at an address counts. What an exec recovers from the new stack is complete in
// itself; otherwise, what was read at the entry is the more faithful.
struct syscall_event traced_call_unpack(const struct traced_call *call, struct piece_list *pieces)
{
	struct syscall_event event = call->event;
	bool prefers_exit = traced_call_has_trait(call, SYSCALL_EXECS);

	pieces->count = 0;
	add_memory(pieces, prefers_exit ? call->exit_pieces : call->entry_pieces);
	add_memory(pieces, prefers_exit ? call->entry_pieces : call->exit_pieces);
	event.pieces = pieces->items;
	event.piece_count = pieces->count;
	return event;
}

static void append_path(struct text *out, const char *components, size_t size)
{
	if (!size)
		text_append_char(out, '/');
	for (const char *end = components + size; end > components;) {
		const char *start = end - 1;

		while (start > components && start[-1])
			start--;
		text_append_char(out, '/');
		text_append(out, start, end - start - 1);
		end = start;
	}
}

static void append_with_inode(struct text *out, const char *kind, u64 inode)
{
	text_append_string(out, kind);
	text_append_string(out, ":[");
	text_append_unsigned(out, inode, 0);
	text_append_char(out, ']');
}

static void append_pathless(struct text *out, struct cursor piece)
{
	struct pathless_file file;

	file.file_system_magic = cursor_u64(&piece);
	file.inode = cursor_u64(&piece);
	const char *name = cursor_string(&piece);

	switch (file.file_system_magic) {
	case PIPEFS_MAGIC:
		append_with_inode(out, "pipe", file.inode);
		break;
	case SOCKFS_MAGIC:
		append_with_inode(out, "socket", file.inode);
		break;
	case NSFS_MAGIC:
		append_with_inode(out, "namespace", file.inode);
		break;
	case PID_FS_MAGIC:
		text_append_string(out, "anon_inode:[pidfd]");
		break;
	case ANON_INODE_FS_MAGIC:
		text_append_string(out, "anon_inode:");
		text_append_string(out, name);
		break;
	default:
		text_printf(out, "/%s (deleted)", name);
	}
}

static const char *name_from_piece(const struct piece_header *header, const u8 *data,
				   struct text *name)
{
	name->size = 0;
	if (header->kind == PIECE_CUT_PATH)
		text_append_string(name, "...");
	if (header->kind == PIECE_PATHLESS)
		append_pathless(name, cursor_over(data, header->size, false));
	else
		append_path(name, (const char *)data, header->size);
	if (header->kind == PIECE_DELETED_PATH)
		text_append_string(name, " (deleted)");
	return text_string(name);
}

const char *traced_call_name_descriptor(const struct traced_call *call, int fd, bool at_exit,
					struct text *storage)
{
	struct bytes sent = at_exit ? call->exit_pieces : call->entry_pieces;
	struct cursor pieces = cursor_over(sent.data, sent.size, false);
	struct piece_header header;

	if (call->descriptors)
		return at_exit ? NULL : descriptor_table_name(call->descriptors, fd);
	for (const u8 *data; (data = next_piece(&pieces, &header));) {
		if (header.kind >= PIECE_PATH && header.address == (u32)fd)
			return name_from_piece(&header, data, storage);
	}
	return NULL;
}

void syscall_append_name(struct text *out, const struct syscall *call, s32 number)
{
	text_append_string(out, call ? call->name : "syscall_");
	if (!call)
		text_append_signed(out, number, 0);
}
