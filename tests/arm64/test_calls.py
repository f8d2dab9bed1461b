# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks what ./measure traced with the BPF program. Use ./run."""
from expected_calls import check_lines


def test_a_program_knows_the_lines_of_its_calls(root):
    trace, printed = ((root / "results" / name).read_text() for name in ("calls", "expected-calls"))
    assert check_lines(trace, printed, "/scratch") > 100
