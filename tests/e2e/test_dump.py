"""report -D, script -D, and report --stats, --tasks and --mmaps."""
import re
import struct

import pytest

from dumps import decoded, dumped_records, readable_by_perf
from perfdata import (BRANCH_CALL_STACK, CONTEXT_KERNEL, CONTEXT_USER, KERNEL, USUAL_FIELDS, Read,
                      Recording, Sample, Tool, Type, terminated)
from tools import compile_program, perch, perf, perf_record

# perf decodes or places these differently; docs/compatibility.md says how.
DIFFERENT = re.compile(r"PERF_RECORD_(ATTR|FEATURE|(UN)?THROTTLE|AUXTRACE|FINISHED_ROUND)")


def comparable(dump):
    return [(raw, re.sub(r"/tmp/perf-vdso\S+", "[vdso]", re.sub(r"\n?: unhandled!", "", text)))
            for raw, text in dumped_records(dump) if not DIFFERENT.search(text)]


def both(*words):
    return perch(*words).stdout, perf(*words).stdout


@pytest.fixture(scope="module")
def forking(tmp_path_factory):
    directory = tmp_path_factory.mktemp("dump")
    work = compile_program("work.c", directory / "work")
    return perf_record(directory / "perf.data", "-e", "cpu-clock:u,page-faults:u", "-d", "-F500",
                       "--call-graph=dwarf,64", "--switch-events", "--namespaces", "--sample-cpu",
                       "sh", "-c", f"{work} 30; (true; {work} 30; true); true")


def test_dump_of_a_real_recording(forking):
    ours, theirs = both("report", "-D", "-i", forking)
    assert len(decoded(ours, "SAMPLE")) > 10
    assert comparable(ours) == comparable(theirs)
    assert ours.split("Aggregated")[1] == theirs.split("Aggregated")[1]


@pytest.mark.pipeline
def test_dump_is_the_same_at_any_job_count(forking):
    one, four = (perch("report", "-D", "--jobs", jobs, "-i", forking).stdout for jobs in (1, 4))
    assert one == four


def test_script_follows_each_sample_with_its_line(forking):
    ours, theirs = both("script", "-D", "-F", "comm,tid,period", "-i", forking)
    assert re.search(r"dso: .*\n +work +\d+ +\d+", ours)
    assert comparable(ours) == comparable(theirs)


@pytest.mark.parametrize("name", ["branch_stack_spec", "callgraph-3.8", "hybrid_topology",
                                  "ctx_switch_namespaces-4.14", "lost_samples-4.4", "i686-3.4",
                                  "piped.header_features_aligned-6.12"])
def test_dump_of_the_corpus(corpus, name):
    ours, theirs = both("report", "-D", "-i", corpus / f"quipper-{name}.data")
    assert comparable(ours) and comparable(ours) == comparable(theirs)


def test_rare_kernel_records():
    recording = Recording()
    recording.event(read_format=Read.ENABLED | Read.RUNNING | Read.ID | Read.LOST)
    pack, words = recording.pack, recording.words
    recording.mmap2("/no/such/library", 0x1000, 0x1000, build_id=bytes(range(16)))
    for kind, body, misc in [
        (Type.MMAP, pack("iiQQQ", 1, 2, 0x3000, 0x1000, 0) + terminated("/data"), 1 << 13 | 2),
        (Type.LOST, words(1, 25), 0),
        (Type.READ, pack("ii", 1, 2) + words(30, 40, 50, 1, 60), 0),
        (Type.AUX, words(0x100, 0x200, 7), 0),
        (Type.ITRACE_START, pack("ii", 1, 2), 0),
        (Type.SWITCH_CPU_WIDE, pack("ii", 1, 2), 3 << 13),
        (Type.CGROUP, words(5) + terminated("/a/b"), 0),
        (Type.TEXT_POKE, pack("QHH", 0x1234, 2, 17) + bytes(range(19)), 0),
        (Type.AUX_OUTPUT_HW_ID, words(3), 0),
    ]:
        recording.sideband(kind, body, misc)
    ours, theirs = both("report", "-D", "-i", recording.save())
    assert len(comparable(ours)) == 10 and comparable(ours) == comparable(theirs)


def test_rare_records_of_the_recorder():
    recording = Recording()
    recording.event()
    pack, words = recording.pack, recording.words
    for kind, body in [
        (Tool.CPU_MAP, pack("6H", 0, 4, 0, 1, 2, 7) + bytes(4)),
        (Tool.CPU_MAP, pack("3HII", 1, 2, 4, 1 << 31 | 5, 1) + bytes(2)),
        (Tool.CPU_MAP, pack("3H4xQ", 1, 1, 8, 1 << 40 | 6) + bytes(6)),
        (Tool.CPU_MAP, pack("HBxHH", 2, 0, 3, 9)),
        (Tool.THREAD_MAP, words(2, 7, 0, 0, 9, 0, 0)),
        (Tool.ID_INDEX, words(1, 1, 0, 3, 2**64 - 1, 2**64 - 1, 2)),
        (Tool.EVENT_UPDATE, words(0, 1) + terminated("msec")),
        (Tool.EVENT_UPDATE, words(1, 1) + struct.pack("<d", 0.25)),
        (Tool.STAT_CONFIG, words(3, 0, 1, 1, 500, 2, 1)),
        (Tool.STAT, pack("QIIQQQ", 1, 2, 3, 4, 5, 6)),
        (Tool.STAT_ROUND, words(1, 99)),
    ]:
        recording.add(kind, body)
    ours, theirs = both("report", "-D", "-i", recording.save())
    assert len(comparable(ours)) == 11 and comparable(ours) == comparable(theirs)


def test_call_stack_from_branch_records():
    recording = Recording()
    recording.event(sample_type=USUAL_FIELDS | Sample.CALLCHAIN | Sample.BRANCH_STACK,
                    branch_sample_type=BRANCH_CALL_STACK | 1)
    recording.sample(callchain=[CONTEXT_KERNEL, 0x10, CONTEXT_USER, 0x20],
                     branch_stack=[(0x30, 0x40, {}), (0x50, 0x60, {})])
    ours, theirs = both("report", "-D", "-i", recording.save())
    assert "LBR call chain: nr:6" in ours and comparable(ours) == comparable(theirs)


def test_records_that_perf_does_not_decode():
    recording = Recording()
    recording.event()
    recording.sideband(Type.THROTTLE, recording.words(5, 1, 2), KERNEL)
    recording.sideband(Type.CALLCHAIN_DEFERRED, recording.words(0x70, 1, 0xc1))
    recording.add(99)
    dump = perch("report", "-D", "-i", recording.save()).stdout
    assert decoded(dump, "THROTTLE", "CALLCHAIN_DEFERRED", "UNKNOWN") == [
        "THROTTLE time: 5 id: 1 stream_id: 2",
        "CALLCHAIN_DEFERRED cookie: 0x70\n... FP chain: nr:1\n.....  0: 00000000000000c1",
        "UNKNOWN"]


def test_stats_of_the_corpus(corpus):
    for path in readable_by_perf(corpus):
        ours, theirs = both("report", "--stats", "-i", path)
        # In a pipe, perf makes up a name in place of the recorded one.
        assert ours == theirs.replace("cycles:uH stats", "cycles:u stats"), path


@pytest.mark.parametrize("flag", ["--tasks", "--mmaps"])
def test_tasks_of_a_real_recording(forking, flag):
    ours, theirs = both("report", flag, "-i", forking)
    assert "|  work\n" in ours
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


def test_tasks_form_a_tree_even_when_a_tid_is_reused():
    recording = Recording()
    recording.event()
    recording.comm("init", pid=1)
    for time, (child, parent) in enumerate([(300, 1), (5, 1), (301, 300), (9, 8), (8, 9)], 1):
        recording.task(Type.FORK, child, parent, time=time)
    assert perch("report", "--tasks", "-i", recording.save()).stdout == """\
#      pid      tid     ppid  comm
         0        0       -1 |swapper
         1        1       -1 |init
         5        5        1 | init
       300      300        1 | init
       301      301      300 |  init
         9        9        8 |:9
         8        8        9 | :8
"""
