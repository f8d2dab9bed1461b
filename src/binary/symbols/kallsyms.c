// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/symbols/kallsyms.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interner.h"
#include "binary/symbols/listing.h"

#define READ_SIZE ((size_t)64 << 10)
#define KERNEL_PAGE_SIZE 4096

// The kernel formats every line that is read, which is the slowest step of a short report. It
// lists symbols by address, so reading stops where its code ends, and goes on only for an address
// in data or in a module. A copy may be in any order, and is read whole.
struct kallsyms {
	// Never changes once the list is open.
	struct symbol_table head;
	// The last address that `head` answers for.
	u64 head_limit;

	pthread_mutex_t lock;
	// Negative once everything has been read.
	int fd;
	struct text unparsed;
	struct symbol_table tail;
	struct interner module_names;
	VECTOR(struct symbol_table) modules;
	struct arena names;
};

static struct symbol_table *claim_module_table(struct kallsyms *kallsyms, struct cursor tag)
{
	u32 index = interner_add(&kallsyms->module_names, tag.position, cursor_remaining(&tag) - 1);

	vector_extend_to(&kallsyms->modules, index + 1);
	return &kallsyms->modules.items[index];
}

// "ADDRESS TYPE NAME", then "[MODULE]" unless it belongs in `table`. Returns the name, or "".
static const char *parse_line(struct kallsyms *kallsyms, struct cursor line,
			      struct symbol_table *table)
{
	struct symbol_entry entry = { listing_hex_field(&line), .size = UINT32_MAX,
				      .is_unsized = true };
	u8 type = cursor_u8(&line), lower_type = type | 0x20;

	listing_skip_blanks(&line);
	if (!entry.start || !cursor_remaining(&line) || *line.position == '$' ||
	    (lower_type != 't' && lower_type != 'w' && lower_type != 'd' && lower_type != 'b'))
		return "";
	const u8 *bracket =
		line.end[-1] == ']' ? memchr(line.position, '[', cursor_remaining(&line)) : NULL;

	if (bracket) {
		table = claim_module_table(
			kallsyms, (struct cursor){ .position = bracket + 1, .end = line.end });
		line.end = bracket;
		line = listing_next_line(&line);
	}
	entry.name = arena_copy(&kallsyms->names, line.position, cursor_remaining(&line));
	entry.binding = type == 'W' ? STB_WEAK : type == lower_type ? STB_LOCAL : STB_GLOBAL;
	vector_push(table, entry);
	return entry.name;
}

// Reads more, and returns how many of the unparsed bytes are whole lines.
static size_t read_lines(struct kallsyms *kallsyms)
{
	struct text *unparsed = &kallsyms->unparsed;
	char *fresh = text_reserve(unparsed, READ_SIZE);
	ssize_t got = TEMP_FAILURE_RETRY(read(kallsyms->fd, fresh, READ_SIZE));

	if (got <= 0) {
		file_close(&kallsyms->fd);
		return unparsed->size;
	}
	unparsed->size += got;
	const char *newline = memrchr(fresh, '\n', got);

	return newline ? newline + 1 - unparsed->data : 0;
}

// Reads to the end of the list, or a little past the symbol called `last` if that is not NULL.
static void read_symbols(struct kallsyms *kallsyms, struct symbol_table *table, const char *last)
{
	struct text *unparsed = &kallsyms->unparsed;

	for (bool is_done = false; !is_done && kallsyms->fd >= 0;) {
		size_t size = read_lines(kallsyms);
		struct cursor lines = cursor_over(unparsed->data, size, false);

		while (cursor_remaining(&lines)) {
			const char *name = parse_line(kallsyms, listing_next_line(&lines), table);

			is_done |= last && !strcmp(name, last);
		}
		unparsed->size -= size;
		memmove(unparsed->data, unparsed->data + size, unparsed->size);
	}
}

static void finish_table(struct symbol_table *table)
{
	symbol_table_finish(table);
	if (!table->count)
		return;
	// Nothing says where the last symbol ends. It is given the rest of its page and one more.
	struct symbol_entry *last = vector_last(table);

	last->size = ALIGN_UP(last->start, KERNEL_PAGE_SIZE) + KERNEL_PAGE_SIZE - last->start;
}

static void finish_tail(struct kallsyms *kallsyms)
{
	finish_table(&kallsyms->tail);
	vector_for_each(table, &kallsyms->modules)
		finish_table(table);
}

static void read_tail(struct kallsyms *kallsyms)
{
	pthread_mutex_lock(&kallsyms->lock);
	if (kallsyms->fd >= 0) {
		read_symbols(kallsyms, &kallsyms->tail, NULL);
		finish_tail(kallsyms);
	}
	pthread_mutex_unlock(&kallsyms->lock);
}

// The symbols at the last address read move to the tail, where their size will be known.
static void split_head(struct kallsyms *kallsyms)
{
	struct symbol_table *head = &kallsyms->head;
	u64 boundary = vector_last(head)->start;
	size_t kept = head->count;

	while (kept && head->items[kept - 1].start == boundary)
		kept--;
	for (size_t i = kept; i < head->count; i++)
		vector_push(&kallsyms->tail, head->items[i]);
	kallsyms->head_limit = boundary - 1;
}

struct error *kallsyms_open(const char *path, struct kallsyms **result)
{
	bool is_live = !strcmp(path, KALLSYMS_OF_RUNNING_KERNEL);
	int fd;

	*result = NULL;
	TRY(file_open_regular(path, &fd));
	struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));

	kallsyms->fd = fd;
	kallsyms->head_limit = UINT64_MAX;
	pthread_mutex_init(&kallsyms->lock, NULL);
	read_symbols(kallsyms, &kallsyms->head, is_live ? "_etext" : NULL);
	if (!kallsyms->head.count) {
		kallsyms_destroy(kallsyms);
		return error_create(
			"%s shows no addresses; read it as root, or with "
			"kernel.kptr_restrict at 0 and kernel.perf_event_paranoid below 2",
			path);
	}
	if (kallsyms->fd >= 0)
		split_head(kallsyms);
	else
		finish_tail(kallsyms);
	finish_table(&kallsyms->head);
	*result = kallsyms;
	return NULL;
}

void kallsyms_destroy(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	file_close(&kallsyms->fd);
	text_deinit(&kallsyms->unparsed);
	symbol_table_deinit(&kallsyms->head);
	symbol_table_deinit(&kallsyms->tail);
	vector_for_each(table, &kallsyms->modules)
		symbol_table_deinit(table);
	vector_deinit(&kallsyms->modules);
	interner_deinit(&kallsyms->module_names);
	arena_deinit(&kallsyms->names);
	pthread_mutex_destroy(&kallsyms->lock);
	free(kallsyms);
}

const struct symbol_table *kallsyms_kernel_table(struct kallsyms *kallsyms, u64 address)
{
	if (address <= kallsyms->head_limit)
		return &kallsyms->head;
	read_tail(kallsyms);
	return &kallsyms->tail;
}

const struct symbol_table *kallsyms_module_table(struct kallsyms *kallsyms, const char *name)
{
	read_tail(kallsyms);
	u32 index = interner_find(&kallsyms->module_names, name, strlen(name));

	return index == INTERNER_ABSENT ? NULL : &kallsyms->modules.items[index];
}

u64 kallsyms_address_of(struct kallsyms *kallsyms, const char *name)
{
	const struct symbol_entry *entry = symbol_table_find_name(&kallsyms->head, name);

	if (!entry) {
		read_tail(kallsyms);
		entry = symbol_table_find_name(&kallsyms->tail, name);
	}
	return entry ? entry->start : 0;
}
