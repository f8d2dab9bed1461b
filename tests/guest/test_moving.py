# SPDX-License-Identifier: GPL-2.0-or-later
"""What moving a recording needs of a kernel with modules, KASLR and scheduler statistics."""
import os
from pathlib import Path

from binaries import stacks_in
from recording import record
from tools import perch, perf

KERNEL_SETTINGS = Path("/proc/sys/kernel")


def with_setting(name, value, action):
    path = KERNEL_SETTINGS / name
    before = path.read_text()
    path.write_text(value)
    try:
        return action()
    finally:
        path.write_text(before)


def test_modules_are_listed_as_perf_lists_them():
    def starts(tool):
        return sorted((words[0], words[1], words[3]) for words in
                      map(str.split, tool("buildid-list", "-m").stdout.splitlines()))

    assert len(starts(perch)) > 1 and starts(perch) == starts(perf)
    ours, theirs = [tool("kallsyms", "p9_client_rpc").stdout for tool in (perch, perf)]
    assert ours.startswith("p9_client_rpc: [9pnet] ")
    assert ours.split("-0x")[0] == theirs.split("-0x")[0]


def test_an_archive_names_the_kernel_and_its_modules(monkeypatch):
    record("-e", "9p:9p_client_req", "--kernel-callchains", "-g", "ls", "/usr/share/dpkg")
    expected = stacks_in("out.data")
    assert any("p9_client_rpc" in stack for stack in expected)
    perch("archive", "out.data")
    monkeypatch.setenv("PERF_BUILDID_DIR", os.path.abspath("cache"))
    perch("archive", "--unpack", "out.data.tar.bz2")
    assert with_setting("kptr_restrict", "2", lambda: stacks_in("out.data")) == expected


def test_sched_stat_weighs_a_sleep():
    def merged(tool):
        tool("inject", "-s", "-i", "out.data", "-o", "merged.data")
        return perch("script", "-i", "merged.data", "-G", "-F", "comm,time,period").stdout

    with_setting("sched_schedstats", "1", lambda: record(
        "-a", "-g", "-e", "sched:sched_switch,sched:sched_stat_sleep,sched:sched_process_exit",
        "sleep", "0.3"))
    ours = merged(perch)
    assert ours == merged(perf)
    assert any(line.split()[0] == "sleep" and int(line.split()[-1]) > 250e6
               for line in ours.splitlines())
