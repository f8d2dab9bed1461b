# SPDX-License-Identifier: GPL-2.0-or-later
"""Tracepoint payloads, held against perf's libtraceevent for every format of this kernel."""
import random
import re
from pathlib import Path

import pytest

from tools import perch, perf, perf_record
from tracepoints import pipe_recording, random_payload

TRACEFS = Path("/sys/kernel/tracing")
PAYLOADS_PER_FORMAT = 12
# These systems must agree to the last format.
EVERYDAY = {"block", "exceptions", "irq", "net", "power", "raw_syscalls", "sched", "signal",
            "skb", "sock", "syscalls", "task", "workqueue"}
# What perf gets wrong, as docs/compatibility.md lists it.
PERF_FAULTS = re.compile("|".join([
    r"%\d*z", r"%c", r"%\*pb",
    # A width, which perf applies to a name from a table but not to a number.
    r"%-?\d+s.*__print_",
    # A flag whose value the format does not give, or gives with the top bit set.
    r"__print_flags.*\{[^,\"]*(\b[A-Z][A-Z0-9]*_\w+|<< ?63)[^,\"]*,",
]))


@pytest.fixture(scope="module")
def formats():
    try:
        paths = sorted((TRACEFS / "events").glob("*/*/format"))
        found = {f"{path.parts[-3]}:{path.parts[-2]}": path.read_text() for path in paths
                 if path.parts[-3] != "ftrace"}
    except PermissionError:
        found = {}
    return found or pytest.skip("tracefs is not readable")


def payload_texts(tool, path):
    output = tool("script", "-i", path, "-F", "event,trace", "--symfs", Path.cwd()).stdout
    return re.split(r"(?m)^ *(?=[\w-]+:\w+: )", output)[1:]


def test_every_format_prints_as_in_perf(formats):
    seeded = random.Random(1)
    payloads = [(name, random_payload(seeded, text)) for name, text in formats.items()
                for _ in range(PAYLOADS_PER_FORMAT)]
    Path("all.data").write_bytes(pipe_recording(TRACEFS, formats, payloads))
    ours, theirs = payload_texts(perch, "all.data"), payload_texts(perf, "all.data")
    assert len(ours) == len(theirs) == len(payloads)

    differences = {name: (our, their) for (name, _), our, their in zip(payloads, ours, theirs)
                   if our != their and "[FAILED TO PARSE]" not in their
                   and not PERF_FAULTS.search(formats[name].partition("print fmt")[2])}
    assert not [pair for pair in differences.values() if "[FAILED TO PARSE]" in pair[0]]
    assert not {name: pair for name, pair in differences.items()
                if name.split(":")[0] in EVERYDAY}
    # The rest is perf's arithmetic, which has neither C's types nor all of its precedence.
    assert len(differences) < len(formats) / 100, differences


def test_a_write_is_printed_even_where_perf_cannot_parse_its_format(formats):
    perf_record("write.data", "-e", "syscalls:sys_enter_write", "sh", "-c", "echo four")
    text = perch("script", "-i", "write.data", "-F", "trace").stdout
    assert re.fullmatch(r"fd: (0x0*)?1, buf: 0x[0-9a-f]+.*, count: (0x0*)?5\n", text)


def test_a_hostile_name_in_a_payload_stays_text(formats):
    perf_record("rename.data", "-e", "task:task_rename",
                "sh", "-c", r"printf '\033[2J\n日本' > /proc/self/comm")
    assert r"newcomm=\x1b[2J\x0a" in perch("script", "-i", "rename.data").stdout
