# SPDX-License-Identifier: GPL-2.0-or-later
"""Whatever is typed after -e, perch hands the kernel the same attrs as perf."""
import os
from collections import Counter

import pytest

from tools import PERCH

GENERIC = """cycles cpu-cycles instructions cache-references cache-misses branches
    branch-instructions branch-misses bus-cycles stalled-cycles-frontend idle-cycles-frontend
    stalled-cycles-backend idle-cycles-backend ref-cycles cpu-clock task-clock page-faults faults
    context-switches cs cpu-migrations migrations minor-faults major-faults alignment-faults
    emulation-faults dummy cgroup-switches""".split()
CACHE = """L1-dcache-loads L1-dcache-load-misses L1-dcache-stores L1-dcache-store-misses
    L1-dcache-prefetches L1-icache-load-misses l1d-read-miss l1i LLC-loads LLC-store-misses
    LLC-misses L2-write-ops dTLB-load-misses Data-TLB-speculative-read iTLB-loads bpu-load-misses
    branch-loads branch-load-misses node-stores node-prefetch-misses LLC-misses-store""".split()
RAW = "r1a8 r0 rC0 rffffffffffff r1a8:u".split()
BREAKPOINTS = """mem:0x1000 mem:4096:r mem:0x1000:w mem:0x1000:rw mem:0x1000:x mem:0x1000/8:rw
    mem:0x1000/1 mem:0x1000/2:w:u mem:0x1000:u""".split()
MODIFIED = """cycles:u cycles:k cycles:h cycles:uk cycles:ukh cycles:I cycles:G cycles:H cycles:GH
    cycles:uG cycles:Gu cycles:kH cycles:p cycles:pp cycles:ppp cycles:upp cycles:kp cycles:Gp
    cycles:P cycles:S cycles:D cycles:W cycles:e cs:u LLC-loads:k cycles//u
    cycles/name=renamed/k""".split()
GROUPS = """{cycles,instructions} {cycles,instructions}:u {cycles:k,instructions}:u
    {cycles:p,instructions:pp}:p {cycles,cs}:D {cycles,cs}:e {cycles:G,cs}:H {cycles,cs}:S
    {cycles,instructions}:W named{cs,faults} {cs},faults {cs,faults},{cycles,branches}:k""".split()
TRACEPOINTS = """sched:sched_switch sched:sched_switch:u sched:sched_wak* sch?d:sched_process_e*:k
    syscalls:sys_enter_read[lv]* {sched:sched_switch,cs}""".split()
CORE = """cpu/event=0x3c/ cpu/event=60,umask=1/u cpu/event=0x1c2/
    cpu/event=0xa3,cmask=4,inv,edge=0/k
    cpu/config=0x1a8,config1=2,config2=3/ cpu/r1a8/ cpu/r0x1a8/ cpu/scattered=0x55/ cpu//
    cpu/offcore_rsp=0xffffffffffffffff/ cpu/cpu-cycles/ cpu/INSTRUCTIONS/pp cpu/mem-loads/P
    cpu/mem-loads,ldlat=30/ cpu/event=mem-loads/ cpu/slow/ cpu/by-level,umask=7/ mem-loads
    mem-loads:upp mem-loads/name=loads/ cpu/event=1,name='a,b=c'/""".split()
SAMPLED = GENERIC + CACHE + RAW + BREAKPOINTS + MODIFIED + GROUPS + TRACEPOINTS + CORE
UNCORE = """uncore_imc_1/cas_count_read/ uncore_imc/cas_count_read/ imc/event=2/ uncore_imc_0/read/
    imc_0/data_reads/ cas_count_read {cas_count_read,data_reads}""".split()
TRACERS = "intel_bts// intel_pt// intel_pt//ku intel_pt/cyc,mtc_period=9,tsc=0/u".split()
HYBRID = """cycles instructions:u r1a cs cpu_core/cycles/ cpu_atom/cycles/k cpu_atom/instructions/
    cpu_atom/r1a/ cpu_core/event=0xc0/ mem-loads {cpu_atom/cycles/,cpu_atom/branches/}""".split()
TERMS = """cycles/period=1000/ cycles/freq=99/ cycles/period=5,freq=7/ cs/time=0/ cs/time=1/
    cycles/call-graph=fp/ cycles/call-graph=dwarf/ cycles/call-graph=lbr/ cycles/call-graph=no/
    cycles/call-graph=dwarf,stack-size=1020/ cycles/call-graph=fp,max-stack=5/ cs/inherit/
    cs/no-inherit/ cs/inherit=0/ cs/no-overwrite/ cpu/event=0xc4,branch_type=any_call/
    cpu/event=0xc4,branch_type=u/
    sched:sched_switch/call-graph=fp/ {cycles,instructions/period=7/}:S""".split()


def without_escort(opened):
    """perch asks a dummy event, opened last, for the records that perf asks of the first."""
    tracking = ("mmap", "mmap2", "mmap_data", "comm", "comm_exec", "task", "ksymbol")
    escorts = [attr for attr in opened if "mmap" in attr and "sample_period" not in attr]
    others = opened[:len(opened) - len(escorts)]
    for tracker, escort in zip(others, escorts):
        tracker.update({key: escort[key] for key in tracking if key in escort})
    return others


def assert_same_attrs(mock, *words, **settings):
    ours = mock.run(PERCH, *words, **settings).opened
    if words[0] == "record":
        words = ("record", "--no-bpf-event", "--no-buildid", *words[1:])
        ours = without_escort(ours)
    theirs = mock.run("perf", *words, **settings).opened
    assert ours
    # Where a name stands for several PMUs, perf takes them in the directory's order.
    assert Counter(frozenset(attr.items()) for attr in ours) == Counter(
        frozenset(attr.items()) for attr in theirs)


def each_with_e(events):
    return [word for event in events for word in ("-e", event)]


@pytest.mark.parametrize("event", SAMPLED + UNCORE + TRACERS + ["cs, {faults , cycles:u}"])
def test_counted(mock, event):
    assert_same_attrs(mock, "stat", "-e", event, "true")


@pytest.mark.parametrize("event", HYBRID)
def test_counted_on_two_kinds_of_core(mock, event):
    assert_same_attrs(mock, "stat", "-e", event, "true", machine="hybrid")


@pytest.mark.parametrize("options", ["", "-d", "-ddd", "-i", "-D 1 -e cs", "--all-user -e cs:k",
                                     "--all-kernel", "-g -e cs,faults"])
def test_counting_options(mock, options):
    assert_same_attrs(mock, "stat", *options.split(), "true")


@pytest.mark.parametrize("options, events", [
    ("", SAMPLED + TERMS), ("-c 500 -g", SAMPLED + TERMS), ("-F 99 -i", MODIFIED + TERMS),
    ("--call-graph dwarf,4096", GROUPS + TRACEPOINTS + ["cycles/call-graph=dwarf/"])])
def test_sampled(mock, options, events):
    assert_same_attrs(mock, "record", "-o", "a.data", *options.split(), *each_with_e(events),
                      "true")


def test_an_events_own_call_graph_replaces_the_commands(mock):
    attr = mock.run(PERCH, "record", "--call-graph", "dwarf", "-e", "cs/call-graph=no/", "true")
    assert attr.opened == mock.run(PERCH, "record", "-e", "cs", "true").opened


def test_the_frequency_option_overrides_an_aliases_period(mock):
    attr = mock.run(PERCH, "record", "-F", 99, "-e", "cpu/slow/", "true").opened[0]
    assert (attr["freq"], attr["sample_period"]) == (1, 99)


@pytest.mark.parametrize("options", ["", "-e cycles", "-e cs,faults", "-e sched:sched_switch",
                                     "-e cycles/max-stack=9/", "-e cycles --call-graph fp,16",
                                     "-e cycles --call-graph lbr", "-b", "-j any_call,u",
                                     "-e cycles,branches -j cond,save_type",
                                     "-e cycles:p --intr-regs=sp"])
def test_sampled_alone(mock, options):
    assert_same_attrs(mock, "record", "-o", "a.data", *options.split(), "true")


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs a CPU for each kind of core")
def test_each_kind_of_core_is_sampled_on_its_own_cpus(mock):
    opened = mock.run(PERCH, "record", "-e", "cycles", "true", machine="hybrid").opened
    assert [(attr["config"] >> 32, attr["cpu"]) for attr in opened if "mmap" not in attr] == [
        (4, 0), (1008, 1)]
    assert [attr["cpu"] for attr in opened if "mmap" in attr] == list(range(os.cpu_count()))
