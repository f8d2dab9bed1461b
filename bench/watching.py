"""What top costs over a run in which processes come and go, and how long diff takes."""
import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from typing import Iterator

from measure import Command, Table, measure
from reading import recordings

# Each turn starts a process with generated code of its own, and another that has a new name.
STORM = "while ((++turn)); do grep -qP x+y <<< xy; (echo n$turn > /proc/self/comm); done"
SECONDS = 60, 120, 180
TOP_OPTIONS = ["", "-g -s pid,comm,dso,sym", "--call-graph unwind"]


@contextlib.contextmanager
def started(command: Command) -> Iterator[int]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            yield process.pid
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def private_megabytes(pid: int) -> str:
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return f"{int(found[1]) / 1024:.0f}" if found else "ended"


def cpu_seconds(pid: int) -> float:
    times = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, times)) / os.sysconf("SC_CLK_TCK")


def run_top(perch: Path) -> None:
    runs = [(tool, options) for options in TOP_OPTIONS for tool in (Path("perf"), perch)
            if tool == perch or "unwind" not in options]
    with contextlib.ExitStack() as stack:
        storm = stack.enter_context(started(["bash", "-c", STORM]))
        pids = [stack.enter_context(started([tool, "top", "--stdio", "-p", str(storm),
                                             *options.split()])) for tool, options in runs]
        start, sizes = time.monotonic(), []
        for seconds in SECONDS:
            time.sleep(start + seconds - time.monotonic())
            sizes.append([private_megabytes(pid) for pid in pids])
        table = Table("top, on a shell that starts processes as fast as it can",
                      {"command": 34, **{f"MB at {seconds} s": 0 for seconds in SECONDS},
                       "CPU s": 0})
        for number, (tool, options) in enumerate(runs):
            table.add(f"{tool.name} top {options}", *(size[number] for size in sizes),
                      f"{cpu_seconds(pids[number]):.1f}")


def run_diff(perch: Path, directory: Path) -> None:
    table = Table("diff, of a recording with itself",
                  {"recording": 12, "perf s": 0, "perch s": 0, "faster": 7})
    for name in "stacks.data", "build.data":
        commands: list[Command] = [[tool, "diff", name, name] for tool in (Path("perf"), perch)]
        perf, ours = (cost.seconds for cost in measure(commands, recordings(directory, 1)))
        table.add(name, f"{perf:.2f}", f"{ours:.2f}", f"{perf / ours:.1f}×")


def run(perch: Path, directory: Path) -> None:
    run_top(perch)
    run_diff(perch, directory)
