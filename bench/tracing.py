"""What tracing costs a program that does nothing but make system calls."""
import subprocess
from pathlib import Path

from measure import Command, Table, measure, verdict

BYTES = 200_000
DD = ["dd", "if=/dev/zero", "of=/dev/null", "bs=1", f"count={BYTES}"]
OUTPUT = "trace.txt"
# The options of strace, those of perf and perch, and the target.
CASES: dict[str, tuple[list[str], list[str], int]] = {
    "every call": ([], [], 5),
    "summary": (["-c"], ["-s"], 3),
}


def is_complete(command: Command, directory: Path) -> bool:
    """Whether nothing was lost, and each of dd's reads and writes has its line."""
    result = subprocess.run(command, cwd=directory, check=True, capture_output=True, text=True)
    text = (directory / OUTPUT).read_text()
    return "lost" not in result.stderr and \
        text.count("read(fd: 0</dev/zero>") == text.count("write(fd: 1</dev/null>") == BYTES


def run(perch: Path, directory: Path) -> None:
    table = Table(f"Tracing `{' '.join(DD)}`, as multiples of its time alone",
                  {"output": 10, "alone ms": 0, "strace": 0, "perf": 6, "perch": 0, "target": 10})
    for output, (strace_options, options, target) in CASES.items():
        theirs: Command = ["perf", "trace", *options, "-o", OUTPUT, *DD]
        ours: Command = [perch, "trace", *options, "-o", OUTPUT, *DD]
        # Measured apart, since their long turns would leave few rounds for the others.
        strace, perf = measure([["strace", *strace_options, "-o", OUTPUT, *DD], theirs], directory)
        alone, traced = measure([DD, ours], directory, most_seconds=20)
        ratios = [cost.seconds / alone.seconds for cost in (strace, perf, traced)]
        is_met = ratios[-1] <= target and (bool(options) or is_complete(ours, directory))
        table.add(output, f"{alone.seconds * 1000:.0f}", *(f"{ratio:.1f}×" for ratio in ratios),
                  f"{target}× {verdict(is_met)}")
    for leftover in directory.glob(f"{OUTPUT}*"):
        leftover.unlink()
