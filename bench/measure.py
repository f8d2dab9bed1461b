"""Times commands and prints tables, for the benchmarks."""
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence, Union

Command = Sequence[Union[str, Path]]

# A command is repeated until it has had this long, or has run this many times.
SECONDS_PER_COMMAND = 2.0
MOST_RUNS = 21


@dataclass
class Cost:
    seconds: float
    megabytes: float


def run_once(command: Command, directory: Path) -> float:
    """Wall time with the output discarded, and with no cache or config from an earlier run."""
    with tempfile.TemporaryDirectory() as home:
        environment = {**os.environ, "HOME": home}
        start = time.perf_counter()
        subprocess.run(command, cwd=directory, env=environment, check=True,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL)
        return time.perf_counter() - start


def measure(command: Command, directory: Path) -> Cost:
    """The median wall time, and the peak resident size of a first run that warms the caches."""
    # A child of this process would count this process's memory as its own, so GNU time asks.
    with tempfile.NamedTemporaryFile("r") as peak:
        run_once(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command], directory)
        megabytes = int(peak.read()) / 1024
    times: list[float] = []
    while sum(times) < SECONDS_PER_COMMAND and len(times) < MOST_RUNS:
        times.append(run_once(command, directory))
    return Cost(statistics.median(times), megabytes)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


class Table:
    """Prints Markdown, a row at a time, since rows take long to measure."""

    def __init__(self, title: str, columns: dict[str, int]) -> None:
        self.widths = [max(width, len(name)) for name, width in columns.items()]
        print(f"\n{title}\n")
        self.add(*columns)
        self.add(*("-" * width for width in self.widths))

    def add(self, *cells: str) -> None:
        padded = (cell.ljust(width) for cell, width in zip(cells, self.widths))
        print("| " + " | ".join(padded) + " |", flush=True)
