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

# Commands take turns, so that a spell in which the machine is slow falls on all of them. In its
# turn a command is repeated for this long; there are fewer rounds if they take too long.
SECONDS_PER_TURN = 0.3
ROUNDS = 7
MOST_SECONDS = 8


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


def peak_megabytes(command: Command, directory: Path) -> float:
    # A child of this process would count this process's memory as its own, so GNU time asks.
    with tempfile.NamedTemporaryFile("r") as peak:
        run_once(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command], directory)
        return int(peak.read()) / 1024


def measure(commands: Sequence[Command], directory: Path,
            most_seconds: float = MOST_SECONDS) -> list[Cost]:
    """Median wall times, and the peak resident sizes of first runs that warm the caches."""
    peaks = [peak_megabytes(command, directory) for command in commands]
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(ROUNDS):
        for command, own in zip(commands, times):
            end = time.perf_counter() + SECONDS_PER_TURN
            while time.perf_counter() < end:
                own.append(run_once(command, directory))
        if sum(sum(own) for own in times) > most_seconds:
            break
    return [Cost(statistics.median(own), peak) for own, peak in zip(times, peaks)]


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
