# SPDX-License-Identifier: GPL-2.0-or-later
"""How long flame takes beside report, and how quickly its page answers in Chromium."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from measure import Table, measure, verdict
from reading import recordings

HERE = Path(__file__).resolve().parent
MOST_SLOWDOWN = 1.5
ACTIONS = ["load", "hover", "zoom", "search", "range", "invert", "to the top"]
# Each with the options for recording thicket, and its arguments.
THICKETS = {
    "wide": ("-g -F 20000", "7 0"),
    "deep": ("--call-graph unwind -F 1000 -m 64M", "5 1500"),
}
CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --enable-logging=stderr
    --window-size=1400,1000"""


def beside_report(perch: Path, directory: Path) -> None:
    folder = recordings(directory, 1)
    table = Table("flame beside report --stdio", {"recording": 11, "report s": 0, "flame s": 0,
                                                  "ratio": 12, "flame MB": 0, "page kB": 0})
    page = directory / "flame.html"
    for name in ("dwarf.data", "stacks.data", "build.data"):
        report, flame = measure([[perch, "report", "--stdio", "-i", name],
                                 [perch, "flame", "-i", name, "-o", page]], folder)
        ratio = flame.seconds / report.seconds
        outcome = verdict(ratio <= MOST_SLOWDOWN) if name == "dwarf.data" else ""
        table.add(name, f"{report.seconds:.3f}", f"{flame.seconds:.3f}",
                  f"{ratio:.2f}× {outcome}", f"{flame.megabytes:.0f}",
                  f"{page.stat().st_size / 1000:.0f}")


def record_thicket(perch: Path, directory: Path, name: str) -> Path:
    recording, program = directory / f"{name}.data", directory / f"thicket-{name}"
    options, arguments = THICKETS[name]
    if not recording.exists():
        subprocess.run(["gcc", "-O0", HERE / "thicket.c", "-o", program], check=True)
        subprocess.run([perch, "record", "-qN", "-e", "cpu-clock", *options.split(), "-o",
                        recording, program, *arguments.split()], check=True)
    return recording


def time_page(page: Path) -> dict[str, float]:
    with page.open("a") as file:
        file.write(f'<script type="module">{(HERE / "drawing.js").read_text()}</script>')
    flags = CHROMIUM_FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as state, subprocess.Popen(
            ["chromium", *flags, f"--user-data-dir={state}", page.as_uri()],
            stderr=subprocess.PIPE, text=True) as browser:
        line = next(line for line in browser.stderr or () if ":CONSOLE" in line)
        browser.terminate()
    if not (found := re.search(r"measured ({.*})", line)):
        raise SystemExit(f"the page failed: {line}")
    return dict(json.loads(found[1]))


def in_chromium(perch: Path, directory: Path) -> None:
    table = Table("The page in Chromium, in milliseconds",
                  {"profile": 0, "stacks": 7, "deepest": 0, "page MB": 0,
                   **{action: 5 for action in ACTIONS}})
    page = directory / "flame.html"
    for name in THICKETS:
        recording = record_thicket(perch, directory, name)
        subprocess.run([perch, "flame", "-q", "-i", recording, "-o", page], check=True)
        stacks = subprocess.check_output(
            [perch, "data", "convert", "-q", "-i", recording, "--to-folded", "-"]).splitlines()
        size, times = page.stat().st_size, time_page(page)
        table.add(name, str(len(stacks)), str(max(stack.count(b";") for stack in stacks)),
                  f"{size / 1e6:.1f}", *(f"{times[action]:.0f}" for action in ACTIONS))


def run(perch: Path, directory: Path) -> None:
    beside_report(perch, directory)
    if shutil.which("chromium"):
        in_chromium(perch, directory)
    else:
        print("\nThe page is not measured without Chromium.")
