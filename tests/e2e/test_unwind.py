"""Unwinds snapshots whose true call chains are known, and real recordings."""
import io
import os
import re

import pytest

from binaries import build_id, needs, new_recording, stacks_in
from perfdata import USUAL_FIELDS, Sample
from tools import compile_program, perch, perf, perf_record, run

REGISTERS = {"x86_64": (0xff01ff, 8), "aarch64": (2**33 - 1, 32)}
ROOT = r"outer main .*_start"

needs_x86_64 = pytest.mark.skipif(os.uname().machine != "x86_64", reason="steps x86-64 code")


def unwind_snapshots(program, arch, *emulator):
    """The distinct stacks of tests/programs/snapshots.c, each as one line of symbols."""
    mask, program_counter = REGISTERS[arch]
    recording = new_recording(
        arch=arch, sample_type=USUAL_FIELDS | Sample.CALLCHAIN | Sample.REGS_USER
        | Sample.STACK_USER, sample_regs_user=mask, sample_stack_user=16384,
        exclude_callchain_user=1)
    output = io.BytesIO(run(*emulator, program, text=False).stdout)
    for time, line in enumerate(output, 1):
        kind, *fields = line.decode().split()
        if kind == "mapping":
            path = fields.pop()
            start, size, offset = (int(field, 16) for field in fields)
            recording.mmap2(path, start - offset, size + offset, time=time,
                            build_id=build_id(path) if path[0] == "/" else None)
        else:
            *registers, size = (int(field, 16) for field in fields)
            recording.sample(ip=registers[program_counter], regs_user=registers,
                             stack_user=output.read(size), time=time)
    return {" ".join(stack) for stack in stacks_in(recording.save(), "--no-inline")}


def assert_known_chains(stacks, *more):
    """Every stack is rooted, but for those above the frame that is larger than the copy."""
    for stack in stacks:
        assert re.search(rf"(^| )({ROOT}|callback large_frame( outer)?)$", stack), stack
    for chain in (f"leaf {ROOT}", f"realigned {ROOT}", f"leaf realigned {ROOT}",
                  f"leaf compare .*qsort.* {ROOT}", f"leaf handler .*(raise|gsignal) {ROOT}",
                  f"leaf callback bare {ROOT}", "leaf callback large_frame( outer)?", *more):
        assert any(re.fullmatch(chain, stack) for stack in stacks), (chain, stacks)


@needs_x86_64
@pytest.mark.parametrize("flags, chains", [
    pytest.param("-Wl,-z,lazy", [f"qsort@plt {ROOT}", f"__vdso_clock_getres .*{ROOT}"], id="lazy"),
    pytest.param("-O0 -no-pie", [], id="frame-pointers"),
    pytest.param("-static", [], id="static"),
    pytest.param("-Wl,--no-eh-frame-hdr", [], id="no-index"),
    pytest.param("-fno-asynchronous-unwind-tables -gz", [], id="debug-frame"),
    pytest.param("-fuse-ld=lld -Wl,-z,now", [f"qsort@plt {ROOT}"], id="lld", marks=needs("ld.lld")),
])
def test_every_instruction_is_rooted(tmp_path, flags, chains):
    program = compile_program("snapshots.c", tmp_path / "snapshots", *flags.split())
    assert_known_chains(unwind_snapshots(program, "x86_64"), *chains)


@needs_x86_64
def test_debug_frame_is_found_in_the_debug_file(tmp_path):
    program = compile_program("snapshots.c", tmp_path / "snapshots",
                              "-fno-asynchronous-unwind-tables")
    run("objcopy", "--only-keep-debug", program, "snapshots.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=snapshots.debug", program)
    assert_known_chains(unwind_snapshots(program, "x86_64"))


@needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
@pytest.mark.parametrize("flags", ["-O2", "-O0", "-mbranch-protection=pac-ret+leaf",
                                   "-fomit-frame-pointer"])
def test_aarch64_is_unwound_on_any_host(tmp_path, flags):
    program = compile_program("snapshots.c", tmp_path / "snapshots", "-static", flags,
                              compiler="aarch64-linux-gnu-gcc")
    assert_known_chains(unwind_snapshots(program, "aarch64", "qemu-aarch64", "-cpu", "max"))


@needs_x86_64
def test_a_32_bit_program_is_unwound(tmp_path):
    program = compile_program("freestanding.c", tmp_path / "small", "-m32", "-nostdlib", "-static")
    try:
        run(program)
    except OSError:
        pytest.skip("this kernel does not run 32-bit programs")
    perch("record", "-o", "out.data", "-e", "cpu-clock:u", "--call-graph", "dwarf", program)
    stacks = [stack for stack in stacks_in("out.data") if "leaf" in stack]
    assert stacks and all(stack == ["leaf", "mid", "_start"] for stack in stacks)


@pytest.mark.pipeline
def test_a_real_recording_agrees_with_perf(tmp_path):
    program = compile_program("work.c", tmp_path / "work")
    data = perf_record("work.data", "-e", "cpu-clock:u", "--call-graph", "dwarf", program, 100)
    ours, perfs = ([stack for stack in stacks_in(data, "--no-inline", **tool) if "leaf" in stack]
                   for tool in ({}, {"tool": perf}))
    assert len(ours) > 50
    assert [stack[:3] for stack in ours] == [stack[:3] for stack in perfs]
    assert {(*stack[:3], stack[-1]) for stack in ours} == {("leaf", "mid", "main", "_start")}
