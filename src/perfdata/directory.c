// SPDX-License-Identifier: GPL-2.0-or-later
#include "perfdata/directory.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/parse.h"

bool directory_is_part_name(const char *name)
{
	static const char prefix[] = DIRECTORY_HEADER_FILE ".";
	u64 number;

	return starts_with(name, prefix) && parse_u64(name + strlen(prefix), &number);
}

static bool is_recording_member(const char *name)
{
	return !strcmp(name, DIRECTORY_HEADER_FILE) || directory_is_part_name(name) ||
	       !strcmp(name, DIRECTORY_KERNEL_FOLDER);
}

static bool is_kernel_member(const char *name)
{
	return !strcmp(name, "kallsyms") || !strcmp(name, "modules") || !strcmp(name, "kcore");
}

// Appends the paths of a directory's entries. Returns false if one is not among those expected,
// or if `path` is anything but a directory.
static bool list_members(const char *path, bool (*is_expected)(const char *name),
			 struct string_list *members)
{
	struct stat status;
	DIR *directory = !lstat(path, &status) && S_ISDIR(status.st_mode) ? opendir(path) : NULL;
	bool are_all_expected = true;

	if (!directory)
		return false;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		are_all_expected &= is_expected(entry->d_name);
		vector_push(members, xasprintf("%s/%s", path, entry->d_name));
	}
	closedir(directory);
	return are_all_expected;
}

// The kernel's files come before their folder.
static bool list_recording(const char *path, struct string_list *members)
{
	AUTO_FREE char *kernel = xasprintf("%s/" DIRECTORY_KERNEL_FOLDER, path);
	AUTO_FREE char *header = xasprintf("%s/" DIRECTORY_HEADER_FILE, path);
	struct stat status;

	return !stat(header, &status) && S_ISREG(status.st_mode) &&
	       (access(kernel, F_OK) || list_members(kernel, is_kernel_member, members)) &&
	       list_members(path, is_recording_member, members);
}

bool directory_is_recording(const char *path)
{
	AUTO_STRING_LIST members = { 0 };

	return list_recording(path, &members);
}

void recording_remove(const char *path)
{
	AUTO_STRING_LIST members = { 0 };

	if (!unlink(path) || !list_recording(path, &members))
		return;
	vector_for_each(member, &members)
		remove(*member);
	rmdir(path);
}
