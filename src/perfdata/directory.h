// SPDX-License-Identifier: GPL-2.0-or-later
// The directory form of a recording:
//
//	data		the header, and the records that no data.N has
//	data.N		records alone, from one of the recorder's threads
//	kcore_dir/	kallsyms, modules and kcore, as /proc had them
#pragma once

#include "base/error.h"

#define DIRECTORY_HEADER_FILE "data"
#define DIRECTORY_KERNEL_FOLDER "kcore_dir"
// The value of FEATURE_DIR_FORMAT when there are data.N files.
#define DIRECTORY_VERSION_WITH_PARTS 1

bool directory_is_part_name(const char *name);
// Whether `path` is a directory that holds a recording's files and no others.
bool directory_is_recording(const char *path);
// Removes a recording of either form. A directory that holds anything else is left alone.
void recording_remove(const char *path);
