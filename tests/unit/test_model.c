// SPDX-License-Identifier: GPL-2.0-or-later
#include <linux/perf_event.h>

#include "model/sweep.h"
#include "unit.h"

enum { ADDRESSES = 200, VERSIONS = 8 };

// An address space, and for each address the number of the mapping that should be there.
struct version {
	struct address_space *space;
	u64 owners[ADDRESSES];
};

static void assert_version(const struct version *version)
{
	for (u64 address = 0; address < ADDRESSES; address++) {
		const struct mapping *mapping = address_space_find(version->space, address);

		assert_int_equal(mapping ? mapping->inode : 0, version->owners[address]);
		// Trimming a mapping must not change which byte of the file an address is.
		if (mapping)
			assert_int_equal(address - mapping->start + mapping->file_offset,
					 address - mapping->bias);
	}
}

static void changing_one_version_of_an_address_space_leaves_the_others(void **state)
{
	struct version versions[VERSIONS] = { 0 };
	u64 seed = 1;

	for (u64 step = 1; step < 4000; step++) {
		struct version *version = &versions[random_below(&seed, VERSIONS)];
		struct version other = versions[random_below(&seed, VERSIONS)];
		u64 start = random_below(&seed, ADDRESSES), length = random_below(&seed, 30);
		u64 end = MIN(start + length, (u64)ADDRESSES), action = random_below(&seed, 6);

		if (!action) {
			address_space_retain(other.space);
			address_space_release(version->space);
			*version = other;
			continue;
		}
		if (action == 1)
			address_space_unmap(&version->space, start, end);
		else
			address_space_map(&version->space, &(struct mapping){ .start = start,
									      .end = end,
									      .bias = start - step,
									      .file_offset = step,
									      .inode = step });
		for (u64 address = start; address < end; address++)
			version->owners[address] = action == 1 ? 0 : step;
		for (size_t i = 0; i < VERSIONS; i++)
			assert_version(&versions[i]);
	}
	for (size_t i = 0; i < VERSIONS; i++)
		address_space_release(versions[i].space);
}

static void map_page(struct task_table *table, s32 pid, u64 start)
{
	struct process *process = task_table_thread(table, pid, pid)->process;

	address_space_map(&process->space, &(struct mapping){ .start = start, .end = start + 1 });
	task_table_touch(table, process);
}

static bool sees(const struct task *task, u64 address)
{
	return task_find_mapping(task, PERF_RECORD_MISC_USER, address);
}

static void threads_share_mappings_and_forks_part_ways(void **state)
{
	struct task_table table;

	task_table_init(&table);
	struct thread *parent = task_table_thread(&table, 10, 10);

	task_table_rename(&table, parent, "shell");
	map_page(&table, 10, 1);
	task_table_fork(&table, parent, 10, 11, true);
	task_table_fork(&table, parent, 20, 20, true);
	const struct task *before = task_table_version(&table, 10, 11);

	map_page(&table, 10, 2);
	assert_true(sees(before, 1) && !sees(before, 2));
	assert_true(sees(task_table_version(&table, 10, 11), 2));
	assert_true(sees(task_table_version(&table, 20, 20), 1));
	assert_false(sees(task_table_version(&table, 20, 20), 2));
	assert_string_equal(task_table_version(&table, 20, 20)->comm, "shell");
	assert_string_equal(task_table_version(&table, 30, 30)->comm, ":30");
	task_table_deinit(&table);
}

static void only_the_latest_exits_are_remembered(void **state)
{
	struct task_table table;

	task_table_init(&table);
	for (s32 pid = 2; pid < 3 * EXITED_THREADS_KEPT; pid++) {
		task_table_fork(&table, task_table_thread(&table, 1, 1), pid, pid, true);
		task_table_exit(&table, pid);
		assert_non_null(map_get_pointer(&table.threads, pid));
	}
	assert_int_equal(table.threads.count, 1 + EXITED_THREADS_KEPT);
	task_table_deinit(&table);
}

static void a_sweep_leaves_only_the_names_of_threads_that_are_kept(void **state)
{
	enum { SHOWN = 7, THREADS = 3 * EXITED_THREADS_KEPT };
	CLEANUP(task_table_deinit) struct task_table table;
	CLEANUP(interner_deinit) struct interner old_names;
	CLEANUP(map_deinit) struct map kept = { 0 };

	task_table_init(&table);
	table.keeps_exited = true;
	for (s32 tid = 1; tid <= THREADS; tid++) {
		AUTO_FREE char *name = xasprintf("thread %d", tid);

		task_table_rename(&table, task_table_thread(&table, tid, tid), name);
		task_table_exit(&table, tid);
	}
	const char *given_out = task_table_version(&table, 1, 1)->comm;

	map_claim(&kept, SHOWN)->value = true;
	task_table_sweep(&table, &kept, &old_names);
	assert_int_equal(table.threads.count, 1 + EXITED_THREADS_KEPT);
	assert_int_equal(table.comms.keys.count, table.threads.count);
	assert_string_equal(task_table_version(&table, SHOWN, SHOWN)->comm, "thread 7");
	assert_string_equal(given_out, "thread 1");
}

static struct module *intern_numbered(struct module_set *modules, int number)
{
	AUTO_FREE char *path = xasprintf("/bin/%d", number);

	return module_set_intern(modules, &(struct module_identity){ .path = path });
}

static void modules_last_while_they_are_mapped_or_sampled(void **state)
{
	struct module_set *modules = module_set_create(&(struct symbol_settings){ 0 }, NULL);
	struct module *mapped = intern_numbered(modules, 0), *sampled = intern_numbered(modules, 1);
	CLEANUP(frame_table_deinit) struct frame_table frames = { 0 };
	struct machine machine;

	machine_init(&machine, modules, &(struct recording_info){ 0 });
	address_space_map(&task_table_thread(&machine.tasks, 1, 1)->process->space,
			  &(struct mapping){ .end = 1, .module = mapped });
	frame_table_add(&frames, &(struct frame){ .module = sampled });
	for (int number = 2; number < 10000; number++) {
		struct module *module = intern_numbered(modules, number);

		machine_sweep_modules(&machine, (const struct frame_table *[]){ &frames }, 1);
		assert_ptr_equal(module_set_get(modules, module->index), module);
	}
	assert_in_range(module_set_count(modules), 3, 300);
	assert_ptr_equal(intern_numbered(modules, 0), mapped);
	assert_ptr_equal(intern_numbered(modules, 1), sampled);
	machine_deinit(&machine);
	module_set_destroy(modules);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(changing_one_version_of_an_address_space_leaves_the_others),
		cmocka_unit_test(threads_share_mappings_and_forks_part_ways),
		cmocka_unit_test(only_the_latest_exits_are_remembered),
		cmocka_unit_test(a_sweep_leaves_only_the_names_of_threads_that_are_kept),
		cmocka_unit_test(modules_last_while_they_are_mapped_or_sampled),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
