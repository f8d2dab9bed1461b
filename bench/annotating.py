# SPDX-License-Identifier: GPL-2.0-or-later
"""annotate beside perf's."""
from pathlib import Path

from measure import Table, measure
from reading import recordings

# perf takes minutes over every function.
ROWS = ["--stdio mill", "--stdio --percent-limit 1"]


def run(perch: Path, directory: Path) -> None:
    folder = recordings(directory, 1)
    table = Table("annotate on stacks.data", {"options": 25, "perf s": 6, "perch s": 0,
                                              "faster": 6, "perf MB": 0, "perch MB": 0})
    for options in ROWS:
        ours, perf = measure([[tool, "annotate", "-i", "stacks.data", *options.split()]
                              for tool in (perch, Path("perf"))], folder)
        table.add(options, f"{perf.seconds:.2f}", f"{ours.seconds:.3f}",
                  f"{perf.seconds / ours.seconds:.1f}×", f"{perf.megabytes:.0f}",
                  f"{ours.megabytes:.0f}")
