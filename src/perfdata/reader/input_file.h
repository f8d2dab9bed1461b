// SPDX-License-Identifier: GPL-2.0-or-later
// One file of a recording, opened: mapped if it is a regular file, else read as a stream.
#pragma once

#include <sys/stat.h>

#include "perfdata/channel.h"

struct input_file {
	char *name;
	// -1 if the file is mapped, or comes through a channel.
	int fd;
	struct channel *channel;
	struct bytes mapped;
	struct stat status;
};

// "-" is standard input. Unless `force` is set, another user's file is refused, because the
// paths in it decide which files are opened next.
struct error *input_file_open(struct input_file *file, const char *path, bool force) MUST_CHECK;
void input_file_open_channel(struct input_file *file, struct channel *channel);
void input_file_close(struct input_file *file);
// Reads what is ready, waiting for at least one byte. `*got` is zero at the end.
struct error *input_file_read(struct input_file *file, void *buffer, size_t size, size_t *got)
	MUST_CHECK;
// Whether reading now would mean waiting for the writer.
bool input_file_is_dry(const struct input_file *file);

static inline bool input_file_is_stream(const struct input_file *file)
{
	return file->fd >= 0 || file->channel;
}
