// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/reader/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"

static void explain_bus_error(int signal_number)
{
	static const char message[] =
		"perch: a file shrank or became unreadable while it was being read\n";

	(void)!write(STDERR_FILENO, message, sizeof(message) - 1);
	quick_exit(1);
}

static struct error *map_whole(struct input_file *file, u64 size)
{
	void *data = size ? mmap(NULL, size, PROT_READ, MAP_SHARED, file->fd, 0) : NULL;

	if (data == MAP_FAILED)
		return error_from_errno(errno, "cannot map %s", file->name);
	signal(SIGBUS, explain_bus_error);
	file->mapped = (struct bytes){ data, size };
	file_close(&file->fd);
	return NULL;
}

struct error *input_file_open(struct input_file *file, const char *path, bool force)
{
	bool is_stdin = !strcmp(path, "-");
	struct stat status;

	*file = (struct input_file){ .name = xstrdup(is_stdin ? "standard input" : path) };
	file->fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
			      open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd < 0 || fstat(file->fd, &status))
		return error_from_errno(errno, "cannot open %s", file->name);
	file->status = status;
	if (!S_ISREG(status.st_mode))
		return NULL;
	if (!force && !is_stdin && status.st_uid && status.st_uid != geteuid())
		return error_create("%s belongs to another user\nUse -f to read it anyway.", path);
	return map_whole(file, status.st_size);
}

void input_file_open_channel(struct input_file *file, struct channel *channel)
{
	*file = (struct input_file){ .name = xstrdup(CHANNEL_NAME), .fd = -1, .channel = channel };
}

void input_file_close(struct input_file *file)
{
	if (file->mapped.size)
		munmap((void *)file->mapped.data, file->mapped.size);
	file_close(&file->fd);
	free(file->name);
}

struct error *input_file_read(struct input_file *file, void *buffer, size_t size, size_t *got)
{
	ssize_t result = file->channel ? (ssize_t)channel_read(file->channel, buffer, size) :
					 TEMP_FAILURE_RETRY(read(file->fd, buffer, size));

	if (result < 0)
		return error_from_errno(errno, "cannot read %s", file->name);
	*got = result;
	return NULL;
}

bool input_file_is_dry(const struct input_file *file)
{
	if (file->channel)
		return channel_is_dry(file->channel);
	return input_file_is_stream(file) &&
	       !poll(&(struct pollfd){ .fd = file->fd, .events = POLLIN }, 1, 0);
}
