# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads what `annotate --stdio` and objdump print."""
import re
from dataclasses import dataclass, field

from binaries import recording_of, to_offsets
from tools import perch, run

INSTRUCTION = re.compile(r"((?: +[\d.]+)+) : +([0-9a-f]+): +(.*)")


@dataclass
class Listing:
    heading: str
    name: str = ""
    # By address.
    costs: dict = field(default_factory=dict)
    texts: dict = field(default_factory=dict)
    # The (number, text) of the line of source above each instruction, and the scope above that.
    sources: dict = field(default_factory=dict)
    scopes: dict = field(default_factory=dict)

    def sampled(self):
        return {address: costs for address, costs in self.costs.items() if any(map(float, costs))}


def listings(text):
    found = []
    for line in text.splitlines():
        if "Source code & Disassembly of" in line:
            found.append(Listing(line))
            source = scope = None
        elif match := INSTRUCTION.fullmatch(line):
            listing, address = found[-1], int(match[2], 16)
            listing.costs[address], listing.texts[address] = match[1].split(), match[3]
            listing.sources[address], listing.scopes[address] = source, scope
        elif match := re.search(r" [0-9a-f]{8,16} <(.*)>:$", line):
            found[-1].name = match[1]
        elif match := re.fullmatch(r" +: (\d+) *(.*)", line):
            source = int(match[1]), match[2]
        elif match := re.fullmatch(r" +: +(.*\(\): .*)", line):
            scope = match[1]
    return found


def annotate(recording, *options, tool=perch):
    return listings(tool("annotate", "--stdio", "-i", recording, *options).stdout)


def functions_of(binary):
    """The (address, size) of each function, by name."""
    rows = re.findall(r"^(\w+) (\w+) [tTW] (\S+)$", run("nm", "-S", binary).stdout, re.M)
    return {name: (int(address, 16), int(size, 16)) for address, size, name in rows}


def sampled_at(binary, addresses):
    return recording_of(binary, to_offsets(binary, addresses)).save()


def sampled_everywhere(binary):
    """A recording with a sample in every function."""
    return sampled_at(binary, [address for address, _ in functions_of(binary).values()])


def all_texts(found):
    return {address: text for listing in found for address, text in listing.texts.items()}


def objdump_texts(binary, *options, objdump="objdump"):
    printed = run(objdump, "-dz", "--no-show-raw-insn", *options, binary).stdout
    return {int(address, 16): text
            for address, text in re.findall(r"^ *([0-9a-f]+):\t(.*?) *$", printed, re.M)}
