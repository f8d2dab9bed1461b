"""What it costs to run a command that does nothing under each tool."""
from pathlib import Path

from measure import Command, Table, measure, verdict

TARGETS = {"stat true": 3, "record -o true.data true": 15}


def run(perch: Path, directory: Path) -> None:
    table = Table("Starting and stopping",
                  {"command": 24, "perf ms": 0, "perch ms": 0, "faster": 7, "target": 10})
    for arguments, target in TARGETS.items():
        commands: list[Command] = [[tool, *arguments.split()] for tool in (Path("perf"), perch)]
        perf, ours = (cost.seconds for cost in measure(commands, directory))
        table.add(arguments, f"{perf * 1000:.1f}", f"{ours * 1000:.1f}", f"{perf / ours:.1f}×",
                  f"{target}× {verdict(perf / ours >= target)}")
