# SPDX-License-Identifier: GPL-2.0-or-later
"""The built-in decoders against objdump, and --objdump itself."""
import random
import re
from pathlib import Path

import pytest

from annotations import (all_texts, annotate, functions_of, objdump_texts, sampled_at,
                         sampled_everywhere)
from binaries import needs
from tools import compile_program, perch, run

MACHINES = {"x86-64": ("gcc", []), "x86": ("gcc", ["-m32"]),
            "aarch64": ("aarch64-linux-gnu-gcc", [])}
TARGET = re.compile(r"\b([0-9a-f]+)(?: <.*>)?$")


def build(machine, source, *flags):
    compiler, machine_flags = MACHINES[machine]
    return compile_program(source, Path(machine).resolve(), *machine_flags, *flags,
                           compiler=compiler)


def both(machine, binary, *options):
    """Our text and objdump's, for each instruction of every third function."""
    functions = sorted(set(functions_of(binary).values()))[::3]
    ours = all_texts(annotate(sampled_at(binary, [start for start, _ in functions]), "--no-source",
                              *options))
    theirs = objdump_texts(binary, *options, objdump=MACHINES[machine][0][:-3] + "objdump")
    inside = {address for start, size in functions for address in range(start, start + size)}
    # objdump joins fwait to the instruction after it, though either can be sampled.
    joined = {address + step for address, text in ours.items() if text == "fwait"
              for step in (0, 1)}
    assert (ours.keys() & inside) - joined == (theirs.keys() & inside) - joined
    return [(ours[address], theirs[address]) for address in (ours.keys() & inside) - joined]


def bare(text):
    """Without names and comments, and without three of objdump's quirks."""
    text = re.sub(r"\s+(//|# |<).*", "", text).replace(",%eiz,1", "").replace("OWORD", "XMMWORD")
    text = re.sub(r"rip-0x(\w+)", lambda match: f"rip+{2**64 - int(match[1], 16):#x}", text)
    return " ".join(text.split())


@pytest.mark.parametrize("machine, options", [("x86-64", []), ("x86-64", ["-M", "intel"]),
                                              ("x86", [])])
def test_the_c_library_reads_as_in_objdump(machine, options):
    pairs = both(machine, build(machine, "targets.c", "-static"), *options)
    differing = [(ours, theirs) for ours, theirs in pairs
                 if ours != theirs and bare(ours) != bare(theirs)]
    assert len(pairs) > 20_000 and len(differing) < len(pairs) / 5000, differing[:20]
    for ours, theirs in pairs:
        if "<" in theirs:
            assert TARGET.search(ours.partition(" <")[0])[1] == \
                TARGET.search(theirs.partition(" <")[0])[1]


def test_aarch64_has_the_boundaries_and_targets_of_objdump():
    pairs = both("aarch64", build("aarch64", "targets.c", "-static"))
    targets = [(bare(ours).split()[-1], bare(theirs).split()[-1])
               for ours, theirs in pairs if " <" in theirs]
    assert len(targets) > 3000 and all(ours == theirs for ours, theirs in targets)
    same = sum(ours.split()[0] == theirs.split()[0] for ours, theirs in pairs)
    assert same > 0.98 * len(pairs)


@pytest.mark.parametrize("machine, source, options", [
    ("x86-64", "rare_x86.S", []), ("x86-64", "rare_x86.S", ["-M", "intel"]),
    ("aarch64", "rare_aarch64.S", [])])
def test_rare_instructions_read_as_in_objdump(machine, source, options):
    pairs = both(machine, build(machine, source, "-nostdlib", "-static"), *options)
    assert len(pairs) > 10
    assert [(ours, theirs) for ours, theirs in pairs if bare(ours) != bare(theirs)] == []


@pytest.mark.parametrize("machine, flags, library_call", [
    ("x86-64", [], "puts@plt"), ("x86-64", ["-fno-plt"], "puts@got"),
    ("x86-64", ["-fuse-ld=lld"], "puts@plt"), ("x86", ["-fno-pie", "-no-pie"], "puts@plt"),
    ("aarch64", ["-fno-section-anchors"], "puts@plt")])
def test_calls_and_data_are_named(machine, flags, library_call):
    recording = sampled_everywhere(build(machine, "targets.c", *flags))
    names = {name for listing in annotate(recording) if listing.name in ("caller", "callee")
             for text in listing.texts.values() for name in re.findall(r"<(.*)>", text)}
    assert {"callee", library_call, "counter", "hook"} <= names
    assert {"table", "table+0x8", "table+0x10"} & names
    simplified = perch("annotate", "--stdio2", "-i", recording, "caller").stdout
    assert re.search(r"→ (call|bl) +callee\n", simplified) and "← ret" in simplified
    for arrow, label in re.findall(r"([↑↓]) \S+ +(?:\w+, )?([0-9a-f]+)\n", simplified):
        is_above = simplified.index(f" {label}: ") < re.search(
            rf"{arrow} .* {label}\n", simplified).start()
        assert is_above == (arrow == "↑")


@pytest.mark.parametrize("machine", MACHINES)
def test_any_bytes_can_be_decoded(machine):
    size = 60_001
    Path("noise").write_bytes(random.Random(1).randbytes(size))
    Path("noise.S").write_text(f'.globl _start\n.type _start, %function\n_start: .incbin "noise"\n'
                               f'.size _start, {size}\n')
    binary = build(machine, Path("noise.S").resolve(), "-nostdlib", "-static")
    start, _ = functions_of(binary)["_start"]
    recording = sampled_at(binary, [start + size - 1])
    for options in [], ["-M", "intel"]:
        [listing] = annotate(recording, "--asm-raw", *options)
        shown = "".join(text[:text.index("   ")] for text in listing.texts.values())
        assert bytes.fromhex(shown) == Path("noise").read_bytes()
        assert listing.sampled() == {max(listing.texts): ["100.00"]}


@pytest.mark.parametrize("objdump", ["objdump", "llvm-objdump"])
def test_objdump_gives_the_same_annotation(objdump):
    binary = build("x86-64", "targets.c").rename("-a; $(touch ran) b").resolve()
    recording = sampled_everywhere(binary)
    [ours], [theirs] = (annotate(recording, "caller", *options)
                        for options in ([], ["--objdump", objdump]))
    assert (ours.costs, ours.sources) == (theirs.costs, theirs.sources)
    assert [re.findall("<.*>", text) for text in ours.texts.values()] == \
        [re.findall("<.*>", text) for text in theirs.texts.values()]
    assert not Path("ran").exists()


@needs("clang", "ld.lld", "llvm-objdump")
def test_another_machine_needs_objdump():
    Path("loop.c").write_text("volatile int n; void _start(void) { while (n < 9) n++; }\n")
    binary = Path("loop").resolve()
    run("clang", "--target=riscv64-linux-gnu", "-mno-relax", "-O1", "-g", "-nostdlib", "-static",
        "-fuse-ld=lld", "loop.c", "-o", binary)
    recording = sampled_everywhere(binary)
    refused = perch("annotate", "-i", recording, check=False)
    assert refused.returncode == 1 and "--objdump" in refused.stderr
    shown = perch("annotate", "--stdio2", "-i", recording, "--objdump", "llvm-objdump").stdout
    assert "while (n < 9)" in shown and "100.00" in shown and "↑ b" in shown and "← ret" in shown
    for objdump, cause in ("objdump", "architecture"), ("./absent", "No such file"):
        failed = perch("annotate", "-i", recording, "--objdump", objdump, check=False)
        assert failed.returncode == 1 and cause in failed.stderr
