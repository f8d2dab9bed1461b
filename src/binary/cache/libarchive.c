// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/cache/libarchive.h"

#include <dlfcn.h>

#define LIBRARY_NAME "libarchive.so.13"
#define LOOK_UP(name) lib->name = dlsym(handle, "archive_" #name);

struct error *libarchive_load(struct libarchive *lib)
{
	void *handle = dlopen(LIBRARY_NAME, RTLD_LAZY);

	if (!handle)
		return error_create("%s\nInstall libarchive (libarchive13 on Debian).", dlerror());
	LIBARCHIVE_FUNCTIONS(LOOK_UP)
	lib->error_code = dlsym(handle, "archive_errno");
	return NULL;
}
