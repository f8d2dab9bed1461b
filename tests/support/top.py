"""Runs perch top on text pages, and a process for it to watch."""
import contextlib
import re
import time
from dataclasses import dataclass
from pathlib import Path

from recording import running
from tools import PERCH

PATIENCE = 120


@dataclass
class Page:
    status: str
    lines: list

    @property
    def rows(self):
        return [line for line in self.lines if re.match(r" +\d+\.\d\d%", line)]

    def share(self, text):
        """The first percentages of the rows that have the text, summed."""
        return sum(float(row.split("%")[0]) for row in self.rows if text in row)

    def losses(self, kind):
        """Since the last page, and in all."""
        return [int(count) for count in re.search(rf"{kind}: (\d+)/(\d+)", self.status).groups()]


class Top:
    def __init__(self, process):
        self.process = process
        self.status = None

    def page(self):
        """A page is complete once the next has begun."""
        lines = []
        while "PerfTop:" not in (line := self.process.stdout.readline()):
            assert line, f"top has ended: {self.process.stderr.read()}"
            lines.append(line.rstrip("\n"))
        status, self.status = self.status, line
        return Page(status, lines[2:]) if status else self.page()

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition(page := self.page()):
            assert time.monotonic() < deadline, f"waited in vain; the last page was {page}"
        return page

    def press(self, keys):
        self.process.stdin.write(keys)
        self.process.stdin.flush()

    def private_memory(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.search(r"RssAnon:\s+(\d+)", status)[1])

    def quit(self):
        """Returns its warnings."""
        complaints = self.process.communicate("q", timeout=PATIENCE)[1]
        assert self.process.returncode == 0 and "runtime error" not in complaints, complaints
        return complaints


@contextlib.contextmanager
def top(*words, delay=0.05, **options):
    """Yields once it is sampling, and checks at the end that it quits cleanly."""
    with running(PERCH, "top", "--stdio", "-d", delay, *words, **options) as process:
        watcher = Top(process)
        watcher.page()
        yield watcher
        if process.returncode is None:
            watcher.quit()


class Churn:
    """tests/programs/churn.c"""

    def __init__(self, process):
        self.process = process
        self.pid = process.pid
        self.finish()

    def start(self, command):
        print(command, file=self.process.stdin, flush=True)

    def finish(self):
        assert self.process.stdout.readline() == "done\n"

    def do(self, command):
        self.start(command)
        self.finish()


@contextlib.contextmanager
def churning(program, *commands):
    with running(program) as process:
        churn = Churn(process)
        for command in commands:
            churn.do(command)
        yield churn
