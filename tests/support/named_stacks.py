# SPDX-License-Identifier: GPL-2.0-or-later
"""Recordings of stacks that are given by name, through a library built to have those names."""
import base64
import gzip
import json
import re
from collections import Counter
from pathlib import Path

from binaries import new_recording, section
from perfdata import CONTEXT_USER, USUAL_FIELDS, Sample
from tools import run

BASE = 0x7000000
START = 2**36
MS = 10**6
FIELDS = USUAL_FIELDS | Sample.CALLCHAIN

# Each with the text that stands for it.
HOSTILE_NAMES = {
    "</script><img src=x onerror=alert(1)>": "</script><img src=x onerror=alert(1)>",
    "a;b c": "a;b c",
    "'); DROP TABLE \"x\\\"; --": "'); DROP TABLE \"x\\\"; --",
    "]]><!--&amp;{{scripts}}": "]]><!--&amp;{{scripts}}",
    "\x1b[31mred\nline": "\\x1b[31mred\\x0aline",
    "bad\udcff\uffff": "bad\\xff\\xef\\xbf\\xbf",
    "日本語の関数": "日本語の関数",
}


def build_library(path, names):
    """Returns each function's offset. No assembler takes every name, so they are patched in."""
    encoded = [name.encode(errors="surrogateescape") for name in names]
    stand_ins = [f"Z{index}Z".ljust(len(name), "Z") for index, name in enumerate(encoded)]
    source = "".join(f".type {name}, @function\n{name}: .fill 16\n.size {name}, 16\n"
                     for name in stand_ins)
    run("gcc", "-shared", "-nostdlib", "-xassembler", "-", "-o", path, input=source)
    Path(path).write_bytes(re.sub(
        rb"Z(\d+)Z+\0", lambda found: encoded[int(found[1])].ljust(len(found[0]), b"\0"),
        Path(path).read_bytes()))
    start = section(path, ".text")[1]
    return {name: start + 16 * index + 4 for index, name in enumerate(names)}


class Stacks:
    """A stack lists names from the outermost; None is an address that has no symbol."""

    def __init__(self, names, library="code.so"):
        self.offsets = {**build_library(library, list(names)), None: 0x10}
        self.recording = new_recording(sample_type=FIELDS)
        self.recording.mmap2(str(Path(library).resolve()), BASE, 1 << 24)
        self.events = {"cpu-clock": self.recording.events[0]}

    def event(self, name, **attr):
        self.events[name] = self.recording.event(name, sample_type=FIELDS, **attr)

    def add(self, stack, period=MS, count=1, at=0, step=0, event="cpu-clock", **task):
        """`at` is the nanoseconds from the start to the first sample, and `step` to each next."""
        chain = [BASE + self.offsets[name] for name in reversed(stack)]
        for index in range(count):
            self.recording.sample(self.events[event], ip=chain[0], period=period,
                                  callchain=[CONTEXT_USER, *chain],
                                  time=START + at + index * step, **task)

    def save(self, path="built.data"):
        return self.recording.save(path=path)


def hostile_recording():
    """Each name is called by main, and weighs less than the one before."""
    stacks = Stacks(["main", *HOSTILE_NAMES], "<i>&;.so")
    stacks.recording.comm("<b>;\x1b日本")
    for index, name in enumerate(HOSTILE_NAMES):
        stacks.add(["main", name], period=100 * MS - index)
    return stacks.save()


def page_profile(path):
    packed = re.search(r'type="application/gzip">(.*?)<', Path(path).read_text())[1]
    return json.loads(gzip.decompress(base64.b64decode(packed, validate=True)))


def page_stacks(path, measure=None):
    """The period of each stack in a page, under the measure that it starts with or is named."""
    profile = page_profile(path)
    measures = {each["name"]: each for each in profile["measures"]}
    series = measures.get(measure, profile["measures"][profile["firstMeasure"]])["series"]
    stacks, stack, node, found = [], (), 0, Counter()
    for depth, label in zip(profile["nodes"]["depth"], profile["nodes"]["label"]):
        stack = (*stack[:depth], profile["labels"][label]["name"])
        stacks.append(stack)
    counts = profile["counts"]
    for step, own, period in zip(counts["nodeStep"], counts["series"], counts["period"]):
        node += step
        if own in series:
            found[stacks[node]] += period
    return found
