// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/symbols/perf_map.h"

#include <elf.h>

#include "base/file.h"
#include "binary/symbols/listing.h"

void perf_map_parse(struct perf_map *map, struct bytes text)
{
	for (struct cursor rest = cursor_over(text.data, text.size, false);
	     cursor_remaining(&rest);) {
		struct cursor line = listing_next_line(&rest);
		struct symbol symbol = { .start = listing_hex_field(&line), .binding = STB_GLOBAL };

		symbol.end = symbol.start + listing_hex_field(&line);
		if (line.overrun)
			continue;
		symbol.name = arena_copy(&map->names, line.position, cursor_remaining(&line));
		range_map_add(&map->ranges, symbol.start, symbol.end, map->symbols.count);
		vector_push(&map->symbols, symbol);
	}
	range_map_finish(&map->ranges);
}

struct error *perf_map_read(struct perf_map *map, const char *path)
{
	AUTO_CLOSE int fd = -1;
	AUTO_TEXT text = { 0 };

	TRY(file_open_regular(path, &fd));
	TRY(file_read(path, &text));
	perf_map_parse(map, (struct bytes){ (const u8 *)text.data, text.size });
	return NULL;
}

const struct symbol *perf_map_find(const struct perf_map *map, u64 address)
{
	u32 index = range_map_find(&map->ranges, address);

	return index == RANGE_MAP_ABSENT ? NULL : &map->symbols.items[index];
}

void perf_map_deinit(struct perf_map *map)
{
	vector_deinit(&map->symbols);
	range_map_deinit(&map->ranges);
	arena_deinit(&map->names);
}
