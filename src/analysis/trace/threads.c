// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/trace/threads.h"

static struct traced_process *join_process(struct thread_table *table, s32 pid)
{
	struct map_entry *entry = map_claim(&table->processes, (u32)pid);
	struct traced_process *process = entry->pointer;

	if (!process) {
		process = entry->pointer = xcalloc(1, sizeof(*process));
		process->pid = pid;
		process->descriptors.names = &table->descriptor_names;
	}
	process->thread_count++;
	return process;
}

struct traced_thread *thread_table_add(struct thread_table *table, s32 pid, s32 tid)
{
	struct traced_thread *thread = xcalloc(1, sizeof(*thread));

	thread->tid = tid;
	thread->process = join_process(table, pid);
	map_claim(&table->threads, (u32)tid)->pointer = thread;
	return thread;
}

static void destroy_thread(struct thread_table *table, struct traced_thread *thread)
{
	struct traced_process *process = thread->process;

	if (!--process->thread_count) {
		map_remove(&table->processes, (u32)process->pid);
		descriptor_table_clear(&process->descriptors);
		free(process);
	}
	text_deinit(&thread->entry_pieces);
	free(thread);
}

void thread_table_remove(struct thread_table *table, struct traced_thread *thread)
{
	map_remove(&table->threads, (u32)thread->tid);
	destroy_thread(table, thread);
}

void thread_table_deinit(struct thread_table *table)
{
	map_for_each(entry, &table->threads)
		destroy_thread(table, entry->pointer);
	map_deinit(&table->threads);
	map_deinit(&table->processes);
	interner_deinit(&table->descriptor_names);
}
