// SPDX-License-Identifier: GPL-2.0-or-later
// The constants and fixed layouts of perf.data, with those newer than Debian 12's headers.
#pragma once

#include <linux/perf_event.h>

#include "base/types.h"

// "PERFILE2" and "PERFFILE", read as little-endian numbers.
#define PERFDATA_MAGIC UINT64_C(0x32454c4946524550)
#define PERFDATA_MAGIC_V1 UINT64_C(0x454c494646524550)
#define PERFDATA_FEATURE_BITS 256
// Features pad their strings to a multiple of this.
#define PERFDATA_STRING_UNIT 64

struct file_section {
	u64 offset;
	u64 size;
};

// A pipe's header is only the first two members.
struct file_header {
	u64 magic;
	u64 size;
	// An entry of `attrs`: a perf_event_attr, then the section that holds its ids.
	u64 attr_size;
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	u64 features[PERFDATA_FEATURE_BITS / 64];
};

#define PIPE_HEADER_SIZE offsetof(struct file_header, attr_size)

// Record types beyond enum perf_event_type.
enum {
	RECORD_CALLCHAIN_DEFERRED = 22,
	// From here on, records are written by the recorder and have no sample-id trailer.
	RECORD_FIRST_TOOL_TYPE = 64,
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE,
	RECORD_TRACING_DATA,
	RECORD_BUILD_ID,
	RECORD_FINISHED_ROUND,
	RECORD_ID_INDEX,
	RECORD_AUXTRACE_INFO,
	RECORD_AUXTRACE,
	RECORD_AUXTRACE_ERROR,
	RECORD_THREAD_MAP,
	RECORD_CPU_MAP,
	RECORD_STAT_CONFIG,
	RECORD_STAT,
	RECORD_STAT_ROUND,
	RECORD_EVENT_UPDATE,
	RECORD_TIME_CONV,
	RECORD_FEATURE,
	RECORD_COMPRESSED,
	RECORD_FINISHED_INIT,
	RECORD_COMPRESSED2,
	RECORD_BPF_METADATA,
	RECORD_SCHEDSTAT_CPU,
	RECORD_SCHEDSTAT_DOMAIN,
	RECORD_TYPE_LIMIT,
};

static inline bool record_type_is_from_kernel(u32 type)
{
	return type >= PERF_RECORD_MMAP && type <= RECORD_CALLCHAIN_DEFERRED;
}

static inline bool record_type_is_known(u32 type)
{
	return record_type_is_from_kernel(type) ||
	       (type >= RECORD_FIRST_TOOL_TYPE && type < RECORD_TYPE_LIMIT);
}

enum feature_id {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	// Bits from here on are newer than perf 6.1, and are skipped.
	FEATURE_LIMIT,
};

// What a RECORD_EVENT_UPDATE changes.
enum { EVENT_UPDATE_UNIT, EVENT_UPDATE_SCALE, EVENT_UPDATE_NAME, EVENT_UPDATE_CPUS };
// The tags of a RECORD_STAT_CONFIG, and the kinds of RECORD_STAT_ROUND.
enum { STAT_CONFIG_AGGREGATION, STAT_CONFIG_INTERVAL, STAT_CONFIG_SCALE, STAT_CONFIG_TERMS };
enum { STAT_ROUND_INTERVAL, STAT_ROUND_FINAL };

// The event whose periods are the nanoseconds for which threads were blocked.
#define OFF_CPU_EVENT_NAME "offcpu-time"

#define THREAD_MAP_NAME_SIZE 16

struct thread_map_entry {
	// -1 for "any".
	s64 tid;
	char name[THREAD_MAP_NAME_SIZE];
};

// In a callchain: the user part comes later, in the record whose cookie is the next entry.
#define CALLCHAIN_USER_DEFERRED ((u64)-640)
// In branch_sample_type: each branch entry has a u64 of counters, after all the entries.
#define BRANCH_SAMPLE_COUNTERS BIT(19)
// In a register set's abi: a block of vector registers follows.
#define REGS_ABI_SIMD BIT(2)
// In the misc field of a RECORD_BUILD_ID: the byte after the id gives its size.
#define MISC_BUILD_ID_SIZE (1 << 15)
