"""How long the browser takes to show its first screen, beside perf's, and to answer keys."""
import fcntl
import os
import pty
import select
import signal
import statistics
import struct
import tempfile
import termios
import time
from pathlib import Path

from measure import Table
from reading import recordings

ROUNDS = 3
SIZE = struct.pack("HHHH", 50, 200, 0, 0)
# In this order, each changes the screen.
KEYS = {"open a row": b"\r", "open all": b"E", "close all": b"C", "zoom": b"t", "sort": b"o",
        "callers": b"b", "flame graph": b"g"}
# perf takes minutes over the inlined functions of the second.
RECORDINGS: dict[str, list[str]] = {"stacks.data": [], "build.data": ["--no-inline"]}


def time_screens(command: list[str], keys: list[bytes]) -> list[float]:
    """Seconds until the table is there, and from each key until the screen starts to change."""
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        child, terminal = pty.fork()
        if not child:
            fcntl.ioctl(0, termios.TIOCSWINSZ, SIZE)
            os.execvpe(command[0], command, {**os.environ, "HOME": home, "TERM": "xterm-256color"})
        output = b""
        while b"Children" not in output:
            output = output[-100:] + os.read(terminal, 1 << 16)
            if b"Press any key" in output:
                output = b""
                os.write(terminal, b"\r")
        times = [time.perf_counter() - start]
        for key in keys:
            while select.select([terminal], [], [], 0.2)[0]:
                os.read(terminal, 1 << 16)
            start = time.perf_counter()
            os.write(terminal, key)
            os.read(terminal, 1)
            times.append(time.perf_counter() - start)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(terminal)
        return times


def run(perch: Path, directory: Path) -> None:
    folder = recordings(directory, 1)
    table = Table("The browser, in milliseconds",
                  {"recording": 11, "perf's first screen": 0, "perch's": 0,
                   **dict.fromkeys(KEYS, 0)})
    for name, options in RECORDINGS.items():
        arguments = ["report", "--tui", "-i", str(folder / name), *options]
        rounds = [time_screens(["perf", *arguments], [])
                  + time_screens([str(perch), *arguments], list(KEYS.values()))
                  for _ in range(ROUNDS)]
        table.add(name, *(f"{statistics.median(times) * 1000:.0f}" for times in zip(*rounds)))
