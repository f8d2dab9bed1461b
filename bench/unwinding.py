"""How complete, how small and how cheap `record --call-graph unwind` is on Debian's programs."""
import math
import os
import re
import subprocess
from pathlib import Path

from measure import Command, Table, run_once, verdict

SECONDS = 10
SAMPLING = ["-q", "-e", "cpu-clock", "-F", "999"]
SMALLER_TARGET = 50
COST_TARGET = 3

SOURCE = Path(__file__).resolve().with_name("textmill.cc")
SQL = """create table t as with recursive n(i) as (select 1 union all select i + 1 from n limit 6e5)
             select i, i % 1000 as kind, hex(randomblob(12)) as name from n;
         create index by_name on t(name);
         select count(*), max(b.name) from t a join t b using (name) group by a.kind;"""
PYTHON = """import ast, json, re, argparse
text = open(argparse.__file__).read()
for _ in range(25):
    json.loads(json.dumps(re.findall(r"\\w+", ast.dump(ast.parse(text)))))"""

# Each with the percentage of its stacks that are to be rooted.
WORKLOADS: dict[str, tuple[Command, int]] = {
    "sqlite3": (["sqlite3", ":memory:", SQL], 99),
    "python3": (["/usr/bin/python3", "-c", PYTHON], 99),
    "zstd": (["zstd", "-19", "--force", "--stdout", "/usr/bin/python3"], 99),
    "g++": (["g++", "-O2", "-c", SOURCE, "-o", "/dev/null"], 99),
    "clang++": (["clang++", "-O2", "-c", SOURCE, "-o", "/dev/null"], 95),
}

# Where a program, a thread or the dynamic loader starts.
ROOT = re.compile(r" (main|_start|__libc_start_main\S*|start_thread|_dl_start_user)$", re.MULTILINE)


def samples(tool: Path, recording: Path, fields: str) -> list[str]:
    """The text of each sample's stack. One without frames still has its time."""
    command: Command = [tool, "script", "-i", recording, "--no-inline", "--max-stack", "8192",
                        "-F", f"time,{fields}"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return [sample for sample in text.split("\n\n") if sample.strip()]


def rooted_percent(perch: Path, recording: Path) -> float:
    stacks = samples(perch, recording, "ip,sym")
    return 100 * sum(bool(ROOT.search(stack)) for stack in stacks) / len(stacks)


def is_same_stack(ours: str, theirs: str) -> bool:
    """perf shows a caller's return address, and perch the byte before it."""
    first, second = ([line.split() for line in stack.splitlines()[1:]] for stack in (ours, theirs))
    return len(first) == len(second) and all(
        a[1:] == b[1:] and int(b[0], 16) - int(a[0], 16) in (0, 1) for a, b in zip(first, second))


def agreeing_percent(perch: Path, recording: Path) -> float:
    ours, theirs = (samples(tool, recording, "ip,dso") for tool in (perch, Path("perf")))
    return 100 * sum(map(is_same_stack, ours, theirs)) / max(len(ours), len(theirs))


def record(perch: Path, workload: Command, recording: Path) -> float:
    """Returns the recorder's CPU time as a percentage of the workload's."""
    command: Command = [perch, "record", *SAMPLING, "--call-graph", "unwind", "-o", recording,
                        "--", *workload]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as recorder:
        # Only until it is reaped can its own time be told from its children's.
        os.waitid(os.P_PID, recorder.pid, os.WEXITED | os.WNOWAIT)
        fields = Path(f"/proc/{recorder.pid}/stat").read_text().rpartition(")")[2].split()
    if recorder.returncode:
        raise subprocess.CalledProcessError(recorder.returncode, command)
    user, system, children_user, children_system = map(int, fields[11:15])
    return 100 * (user + system) / (children_user + children_system)


def times_smaller(perch: Path, workload: Command, directory: Path) -> float:
    unwound, copied = directory / "unwound.data", directory / "copied.data"
    record(perch, workload, unwound)
    run_once(["perf", "record", *SAMPLING, "--no-buildid", "--no-bpf-event", "-m", "16M",
              "--call-graph", "dwarf,65528", "-o", copied, "--", *workload], directory)
    ratio = copied.stat().st_size / unwound.stat().st_size
    copied.unlink()
    return ratio


def run(perch: Path, directory: Path) -> None:
    table = Table(f"record --call-graph unwind, at 999 Hz for {SECONDS} s",
                  {"program": 8, "rooted": 20, "smaller than dwarf,65528": 0,
                   "recorder's CPU time": 0, "same frames in perf": 0})
    recording = directory / "unwound.data"
    for name, (workload, rooted_target) in WORKLOADS.items():
        smaller = times_smaller(perch, workload, directory)
        repeats = math.ceil(SECONDS * 999 / len(samples(perch, recording, "ip")))
        cost = record(perch, ["sh", "-c", '"$@";' * repeats, "sh", *workload], recording)
        rooted = rooted_percent(perch, recording)
        table.add(name, f"{rooted:.2f}% ({rooted_target}% {verdict(rooted >= rooted_target)})",
                  f"{smaller:.0f}× ({SMALLER_TARGET}× {verdict(smaller >= SMALLER_TARGET)})",
                  f"{cost:.1f}% ({COST_TARGET}% {verdict(cost <= COST_TARGET)})",
                  f"{agreeing_percent(perch, recording):.2f}%")
