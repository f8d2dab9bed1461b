// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

struct error *library_load(void *table, const char *const *symbols, const char *file,
			   const char *package)
{
	void *handle = dlopen(file, RTLD_LAZY);
	void *function = handle;

	for (size_t i = 0; function && symbols[i]; i++) {
		function = dlsym(handle, symbols[i]);
		memcpy((void **)table + i, &function, sizeof(function));
	}
	if (!function)
		return error_create("%s\nInstall %s (%s on Debian).", dlerror(), file, package);
	return NULL;
}
