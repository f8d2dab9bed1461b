// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "perfdata/format.h"

static bool stdout_is_pipe(void)
{
	struct stat status;

	return !fstat(STDOUT_FILENO, &status) && S_ISFIFO(status.st_mode);
}

static bool is_same_file_as_stdout(const struct stat *status)
{
	struct stat standard;

	return !fstat(STDOUT_FILENO, &standard) && standard.st_dev == status->st_dev &&
	       standard.st_ino == status->st_ino;
}

static struct error *open_stdout(struct destination *destination)
{
	if (isatty(STDOUT_FILENO))
		return error_create(
			"will not write a recording to a terminal\nRedirect standard output, or name a file with -o.");
	destination->is_pipe = destination->is_stdout = true;
	destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return destination->fd < 0 ? error_from_errno(errno, "cannot use standard output") : NULL;
}

// A FIFO or a device is written as it is: there is nothing in it to keep.
static struct error *open_special(struct destination *destination)
{
	destination->fd = open(destination->name, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	if (destination->fd < 0)
		return error_from_errno(errno, "cannot write to %s", destination->name);
	destination->is_pipe = lseek(destination->fd, 0, SEEK_CUR) < 0;
	return NULL;
}

static struct error *open_staged(struct destination *destination)
{
	// Through a symbolic link, it is the file that is replaced, not the link.
	destination->path = realpath(destination->name, NULL) ?: xstrdup(destination->name);
	char *staging_path = xasprintf("%s.XXXXXX", destination->path);

	destination->fd = mkostemp(staging_path, O_CLOEXEC);
	if (destination->fd < 0) {
		struct error *error =
			error_from_errno(errno, "cannot create %s", destination->name);

		free(staging_path);
		return error_hint(error, "Choose another place with -o.");
	}
	destination->staging_path = staging_path;
	return NULL;
}

struct error *destination_open(struct destination *destination, const char *name)
{
	struct stat status;

	name = name ?: (stdout_is_pipe() ? "-" : "perf.data");
	*destination = (struct destination){ .fd = -1, .name = name };
	if (!*name)
		return error_create("the output file's name is empty");
	if (!strcmp(name, "-"))
		return open_stdout(destination);
	if (stat(name, &status))
		return open_staged(destination);
	if (!S_ISCHR(status.st_mode) && is_same_file_as_stdout(&status))
		return open_stdout(destination);
	return S_ISREG(status.st_mode) ? open_staged(destination) : open_special(destination);
}

static bool is_unfinished_recording(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct file_header header;

	return fd >= 0 && read(fd, &header, sizeof(header)) == sizeof(header) &&
	       header.magic == PERFDATA_MAGIC && header.size == sizeof(header) && !header.data.size;
}

static void *close_descriptor(void *fd)
{
	close((intptr_t)fd);
	return NULL;
}

// Freeing a large file takes long enough for the rings to overflow. That work falls to whoever
// holds the file last, which here is another thread.
static void remove_in_background(struct destination *destination, const char *path)
{
	intptr_t fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	if (fd < 0)
		return;
	unlink(path);
	destination->has_releaser =
		!pthread_create(&destination->releaser, NULL, close_descriptor, (void *)fd);
	if (!destination->has_releaser)
		close(fd);
}

static struct error *set_earlier_file_aside(struct destination *destination)
{
	const char *path = destination->path;
	struct stat status;

	if (stat(path, &status) || !status.st_size)
		return NULL;
	// Otherwise two tries on a full disk would push out the last good recording.
	AUTO_FREE char *aside =
		xasprintf("%s.%s", path, is_unfinished_recording(path) ? "unfinished" : "old");

	remove_in_background(destination, aside);
	return rename(path, aside) ? error_from_errno(errno, "cannot move %s to %s", path, aside) :
				     NULL;
}

struct error *destination_commit(struct destination *destination)
{
	if (!destination->staging_path)
		return NULL;
	TRY(set_earlier_file_aside(destination));
	if (rename(destination->staging_path, destination->path))
		return error_from_errno(errno, "cannot create %s", destination->name);
	free(destination->staging_path);
	destination->staging_path = NULL;
	return NULL;
}

struct error *destination_close(struct destination *destination)
{
	struct error *error = NULL;

	// A network file system may report a failed write no sooner than this.
	if (destination->fd >= 0 && close(destination->fd))
		error = error_from_errno(errno, "cannot write to %s", destination->name);
	if (destination->staging_path)
		unlink(destination->staging_path);
	if (destination->has_releaser)
		pthread_join(destination->releaser, NULL);
	free(destination->staging_path);
	free(destination->path);
	return error;
}
