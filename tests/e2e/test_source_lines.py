"""Inlined functions and source lines, against llvm-symbolizer."""
import os
import random
import re

import pytest

from binaries import build_id, needs, recording_of, section, stacks_in, to_offsets
from toolchains import compile_rust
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


def compare_with_llvm(path, count=1500, oracle=None):
    """Returns how many of the addresses are in inlined code."""
    start, _, size = section(path, ".text")
    addresses = random.Random(1).sample(range(start, start + size), min(count, size))
    recording = recording_of(path, to_offsets(path, addresses), build_id(path), as_stacks=True)
    ours = comparable(perch("script", "-i", recording.save(), "-F", "ip,sym,srcline", "--inline",
                            "--no-demangle").stdout)
    llvms = comparable(run("llvm-symbolizer", "--no-demangle", "-e", oracle or path,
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


@pytest.mark.parametrize("compiler, flags, packer", [
    ("g++", "-gdwarf-4", "dwp"),
    ("g++", "-gdwarf-5 -fdebug-types-section", None),
    pytest.param("clang++", "-gdwarf-4", None, marks=needs("clang++")),
    pytest.param("clang++", "-gdwarf-5", "llvm-dwp", marks=needs("clang++", "llvm-dwp")),
])
def test_split_dwarf_says_what_whole_dwarf_does(tmp_path, compiler, flags, packer):
    """Two units, so that the second's tables do not start their sections."""
    sources = [PROGRAMS / "functions.c", PROGRAMS / "shapes.cc"]
    for program, options in ("whole", []), ("split", ["-gsplit-dwarf"]):
        for source, more in zip(sources, [["-xc", "-Dmain=other_main"], []]):
            run(compiler, "-O2", "-g", "-ffunction-sections", *flags.split(), *options, *more,
                "-c", source)
        run(compiler, "functions.o", "shapes.o", "-o", program)
    if packer:
        run(packer, "-o", "split.dwp", "functions.dwo", "shapes.dwo")
        os.remove("shapes.dwo")
    assert compare_with_llvm(tmp_path / "split", oracle=tmp_path / "whole") > 500


def test_ten_thousand_addresses_of_cxx(tmp_path):
    program = compile_program("shapes.cc", tmp_path / "shapes", "-DMANY_TYPES")
    assert section(program, ".text")[2] > 10000
    assert compare_with_llvm(program, 10000) > 5000


def test_ten_thousand_addresses_of_rust(tmp_path):
    assert compare_with_llvm(compile_rust(tmp_path / "work"), 10000) > 5000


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
