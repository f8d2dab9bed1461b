"""Inlined functions and source lines, against llvm-symbolizer."""
import os
import random
import re

import pytest

from binaries import build_id, needs, recording_of, section, stacks_in, to_offsets
from tools import PROGRAMS, compile_program, perch, perf, perf_record, run

pytestmark = needs("llvm-symbolizer")


def comparable(text):
    """For each address, its inlined functions and all its places. The symbol is left out."""
    described = []
    for block in text.strip("\n").split("\n\n"):
        lines = block.strip("\n").splitlines()
        functions = [re.sub(r"^\s+\w+ | \(inlined\)$", "", line) for line in lines[:-2:2]]
        places = [re.match(r"\s*(.*?):(\d+)|", line).groups("0") for line in lines[1::2]]
        described.append((functions, [(os.path.basename(file), line) if line != "0" else None
                                      for file, line in places]))
    return described


def compare_with_llvm(path, count=1500):
    """Returns how many of the addresses are in inlined code."""
    start, _, size = section(path, ".text")
    addresses = random.Random(1).sample(range(start, start + size), min(count, size))
    recording = recording_of(path, to_offsets(path, addresses), build_id(path), as_stacks=True)
    ours = comparable(perch("script", "-i", recording.save(), "-F", "ip,sym,srcline", "--inline",
                            "--no-demangle").stdout)
    llvms = comparable(run("llvm-symbolizer", "--no-demangle", "-e", path,
                           input="".join(f"{address:#x}\n" for address in addresses)).stdout)
    assert dict(zip(addresses, ours)) == dict(zip(addresses, llvms))
    return sum(bool(functions) for functions, _ in ours)


@pytest.mark.parametrize("compiler, flags", [
    ("g++", "-gdwarf-5"),
    ("g++", "-gdwarf-4 -gz -no-pie"),
    ("g++", "-gdwarf-2"),
    ("g++", "-gdwarf64 -flto"),
    pytest.param("clang++", "-gdwarf-5 -ffunction-sections", marks=needs("clang++")),
    pytest.param("clang++", "-gdwarf-4 -fuse-ld=lld", marks=needs("clang++", "ld.lld")),
])
def test_cxx_agrees_with_llvm(tmp_path, compiler, flags):
    program = compile_program("shapes.cc", tmp_path / "shapes", *flags.split(), compiler=compiler)
    assert compare_with_llvm(program) > 500


@needs("clang", "ld.lld")
@pytest.mark.parametrize("target", ["i386-linux", "aarch64_be-linux", "powerpc-linux"])
def test_other_sizes_and_byte_orders_agree_with_llvm(tmp_path, target):
    (tmp_path / "stdlib.h").write_text("long atol(const char *); int atoi(const char *);")
    (tmp_path / "time.h").write_text("long clock(void);\n#define CLOCKS_PER_SEC 1000000")
    run("clang", f"--target={target}", "-O2", "-g", "-I.", "-fPIC", "-c", PROGRAMS / "work.c")
    run("ld.lld", "-shared", "work.o", "-o", "work.so")
    assert compare_with_llvm(tmp_path / "work.so") > 50


def test_the_c_library_agrees_with_llvm():
    libc = os.path.realpath(run("gcc", "-print-file-name=libc.so.6").stdout.strip())
    digits = build_id(libc).hex()
    if not os.path.exists(f"/usr/lib/debug/.build-id/{digits[:2]}/{digits[2:]}.debug"):
        pytest.skip("needs libc6-dbg")
    assert compare_with_llvm(libc) > 100


def test_discarded_code_does_not_name_what_took_its_addresses(tmp_path):
    program = compile_program("shapes.cc", tmp_path / "shapes", "-ffunction-sections",
                              "-Wl,--gc-sections,-z,noseparate-code")
    _, offset, size = section(program, ".text")
    recording = recording_of(program, range(offset, offset + size), as_stacks=True)
    names = {name for stack in stacks_in(recording.save(), "--inline") for name in stack}
    assert any("insertion_sort<" in name and "(inlined)" in name for name in names)
    assert not [name for name in names if "merge" in name or "unused" in name]


@pytest.mark.pipeline
def test_inlined_functions_of_a_real_recording_agree_with_perf(tmp_path):
    program = compile_program("work.c", tmp_path / "work")
    data = perf_record("work.data", "-e", "cpu-clock:u", "--call-graph", "dwarf", program, 100)
    ours, perfs = ([stack[:stack.index("leaf")] for stack in stacks_in(data, **tool)
                    if "leaf" in stack] for tool in ({}, {"tool": perf}))
    assert ours == perfs
    assert ["helper (inlined)", "spin (inlined)"] in ours
