// SPDX-License-Identifier: GPL-2.0-or-later
#include "capture/mapped_file.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "capture/keep/file_places.h"

static void replace_lost_page(int number, siginfo_t *info, void *context)
{
	size_t page_size = getpagesize();
	u8 *address = info->si_addr;

	if (info->si_code != BUS_ADRERR ||
	    mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

void mapped_files_tolerate_loss(void)
{
	const struct sigaction on_bus_error = { .sa_sigaction = replace_lost_page,
						.sa_flags = SA_SIGINFO };

	sigaction(SIGBUS, &on_bus_error, NULL);
}

void mapped_file_open(struct module *module, const struct raw_mmap2 *mapping)
{
	AUTO_PLACES places = mapped_file_places(&mapping->body.range, mapping->path);
	// Only a build id can tell whether the program is the file in question.
	const char *program = module->identity.build_id.size ? places.paths[PLACE_PROGRAM] : NULL;

	module_open_from(module,
			 (const char *const[]){ places.paths[PLACE_BY_RANGE],
						places.paths[PLACE_BY_ROOT], program, NULL });
}

bool mapped_file_needs_task(const struct raw_mmap2 *mapping)
{
	AUTO_FREE char *root = xasprintf("/proc/%d/root", mapping->body.range.tid);
	bool has_inode = !(mapping->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
	struct stat status;

	if (has_inode && !stat(mapping->path, &status) && status.st_ino == mapping->body.file.inode)
		return false;
	return !access(root, F_OK);
}
