# SPDX-License-Identifier: GPL-2.0-or-later
"""A running kernel's code, and a copy of it."""
import re
from pathlib import Path

from annotations import annotate
from binaries import map_kernel_code, new_recording
from perfdata import KERNEL
from recording import record
from tools import perch


def listed(name):
    return int(re.search(rf"^(\w+) \w {name}\s", Path("/proc/kallsyms").read_text(), re.M)[1], 16)


def callees(listing):
    return {name for text in listing.texts.values()
            for name in re.findall(r"^call +\w+ <(.*)>", text)}


def test_a_kernel_that_has_moved_is_read_from_kcore():
    text, start, slide = listed("_text"), listed("ksys_read"), 0x200000
    recording = new_recording()
    map_kernel_code(recording, "[kernel.kallsyms]_text", text - slide, 1 << 26, text - slide)
    recording.sample(misc=KERNEL, ip=start - slide, time=1)
    [listing] = annotate(recording.save())
    assert listing.name == "ksys_read" and listing.sampled() == {start: ["100.00"]}
    assert "vfs_read" in callees(listing) and "(bad)" not in listing.texts.values()


def test_a_module_is_read_from_a_kept_kernel_as_from_the_running_one():
    record("--kcore", "-e", "9p:9p_client_req", "ls", "-R", Path(__file__).parent)
    assert "from out.data/kcore_dir/kcore" in perch("annotate", "-v", "-i", "out.data").stdout
    kept = annotate("out.data")
    assert kept == annotate("out.data", "--kallsyms", "/proc/kallsyms")
    assert "[9pnet]" in kept[0].heading and kept[0].sampled()
    # One in the module itself, and one in the kernel proper.
    assert {"p9_req_put", "__stack_chk_fail"} <= callees(kept[0])
