# SPDX-License-Identifier: GPL-2.0-or-later
"""The program of tests/programs/syscalls, which prints the lines that it expects in a trace."""
import re
from pathlib import Path

from tools import PROGRAMS, run
from traces import finished


def build_calls(compiler, *flags):
    run(compiler, *flags, "-O1", "-ffreestanding", "-nostdlib", "-static", "-fno-pie",
        "-fno-stack-protector", *(PROGRAMS / "syscalls").glob("*.c"), "-o", "calls")
    return Path("calls").resolve()


def check_lines(trace, printed, directory):
    """Returns how many different calls were checked."""
    expected = printed.replace("~/", f"{directory}/").splitlines()
    lines = [re.sub(r":\[\d+\]>", ":[N]>", f"{call.name}({call.arguments}) = {call.result}")
             for call in finished(trace)]
    # The exec before them, and the printing after them, are not among the expected lines.
    assert lines[1:len(expected) + 1] == expected
    return len({line.partition("(")[0] for line in expected})
