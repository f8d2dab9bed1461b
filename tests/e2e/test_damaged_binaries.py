"""A damaged file costs what it holds and one warning. The other binaries lose nothing."""
import lzma
import random
import shutil
from pathlib import Path

import pytest

from binaries import map_kernel_code, needs, new_recording, recording_of, section, stacks_in
from perfdata import KERNEL
from recording import record
from toolchains import assert_work_is_described, rows_of, split_off_debug_file, through
from tools import PROGRAMS, compile_program, perch, run


def record_work(*flags):
    work = compile_program("work.c", Path("work").resolve(), *flags)
    record("--no-buildid-cache", "-e", "cpu-clock:u", "--call-graph", "dwarf", work, 60)
    return work, stacks_in("out.data", "--no-inline")


def overwrite(path, name, skipped=0):
    """Fills a section with noise, from an offset on."""
    _, offset, size = section(path, name)
    with open(path, "r+b") as file:
        file.seek(offset + skipped)
        file.write(random.Random(1).randbytes(size - skipped))


def cut(path, share):
    with open(path, "r+b") as file:
        file.truncate(int(Path(path).stat().st_size * share))


def assert_one_warning(culprit):
    _, warnings = rows_of("symbol,srcline", "--inline")
    assert warnings.count("warning:") == 1 and str(culprit) in warnings, warnings
    assert "damaged" in warnings or "not an ELF" in warnings or "decompress" in warnings


def assert_only_names_are_lost(before):
    after = stacks_in("out.data", "--no-inline")
    assert [len(stack) for stack in after] == [len(stack) for stack in before]
    changes = {pair for pair in zip(sum(before, []), sum(after, [])) if pair[0] != pair[1]}
    assert {new for _, new in changes} == {"[unknown]"}
    assert {old for old, _ in changes} <= {"leaf", "other_leaf", "mid", "main", "_start",
                                           "clock@plt", "atol@plt", "strtol@plt"}


@pytest.mark.parametrize("flags, name, skipped", [
    ("-g", ".debug_info", 0), ("-g", ".debug_info", 60), ("-g", ".debug_abbrev", 0),
    ("-g", ".debug_line", 0), ("-g", ".debug_line", 120), ("-g", ".debug_str", 0),
    ("-g", ".debug_rnglists", 0), ("-gz", ".debug_info", 30), ("-gz", ".debug_info", 4),
    ("-Wl,--compress-debug-sections=zstd", ".debug_line", 30)])
def test_damaged_dwarf_costs_no_names(flags, name, skipped):
    work, before = record_work(flags)
    overwrite(work, name, skipped)
    assert stacks_in("out.data", "--no-inline") == before
    assert_one_warning(work)


@pytest.mark.parametrize("damage", [
    lambda path: overwrite(path, ".symtab"), lambda path: overwrite(path, ".strtab"),
    lambda path: cut(path, 0.8)], ids=["symtab", "strtab", "cut"])
def test_a_damaged_binary_costs_its_own_names(damage):
    work, before = record_work()
    damage(work)
    assert_only_names_are_lost(before)
    assert_one_warning(work)


def test_a_sound_copy_makes_up_for_a_damaged_one():
    work = compile_program("work.c", Path("work").resolve())
    record("-e", "cpu-clock:u", "--call-graph", "dwarf", work, 60)
    cut(work, 0.8)
    assert_work_is_described()


@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_debug_file(share):
    work, before = record_work()
    run("objcopy", f"--add-gnu-debuglink={split_off_debug_file(work, 'work.debug')}", work)
    cut("work.debug", share)
    assert_only_names_are_lost(before)
    assert_one_warning("work.debug")


def test_damaged_minidebuginfo():
    work, before = record_work()
    Path("mini.xz").write_bytes(lzma.compress(work.read_bytes())[:-100])
    run("objcopy", "--strip-all", "--add-section", ".gnu_debugdata=mini.xz", work)
    assert_only_names_are_lost(before)
    assert_one_warning(".gnu_debugdata")


@pytest.mark.parametrize("damage", [
    lambda path: overwrite(path, ".debug_info.dwo", 40), lambda path: cut(path, 0.5)],
    ids=["entries", "cut"])
def test_a_damaged_dwo_file(damage):
    _, before = record_work("-gsplit-dwarf")
    damage("work.dwo")
    assert through(stacks_in("out.data"), "leaf") == through(before, "leaf")
    assert_one_warning("work.dwo")


@needs("dwz")
def test_a_damaged_common_file():
    work, before = record_work()
    run("dwz", "-m", "common", work, shutil.copy(work, "twin"))
    overwrite("common", ".debug_str")
    assert stacks_in("out.data", "--no-inline") == before
    assert_one_warning("common")


def assert_noise_is_survived(path, sections, recording):
    """Changes a few bytes of one section at a time, most often near its start."""
    original, draw = Path(path).read_bytes(), random.Random(1)
    places = [section(path, name)[1:] for name in sections]
    for offset, size in places * (24 // len(places)):
        damaged = bytearray(original)
        for _ in range(8):
            damaged[offset + int(size * draw.random() ** 6)] = draw.choice([0, 1, 0x7f, 0xff])
        Path(path).write_bytes(damaged)
        perch("script", "-i", recording, "-F", "ip,sym,srcline", "--symfs", "/")


def test_noise_in_a_package():
    work = compile_program("work.c", Path("work").resolve(), "-gsplit-dwarf", "-gdwarf-4")
    run("dwp", "-o", "work.dwp", "work.dwo")
    _, offset, size = section(work, ".text")
    assert_noise_is_survived(
        "work.dwp", [".debug_cu_index", ".debug_info.dwo", ".debug_str_offsets.dwo"],
        recording_of(work, range(offset, offset + size), as_stacks=True).save())


def test_noise_in_a_kernel_module():
    module = compile_program("work.c", Path("work.ko").resolve(), "-r")
    recording, start = new_recording(), 0xffffffffc0000000
    map_kernel_code(recording, str(module), start, 4096)
    for offset in range(256):
        recording.sample(misc=KERNEL, ip=start + offset, time=1)
    assert_noise_is_survived(module, [".rela.debug_info", ".rela.debug_line", ".symtab"],
                             recording.save())


@needs("go")
def test_noise_in_gos_table():
    run("go", "build", "-ldflags=-s -w", "-o", "work", PROGRAMS / "work.go")
    _, offset, size = section("work", ".text")
    assert_noise_is_survived("work", [".gopclntab"], recording_of(
        Path("work").resolve(), range(offset, offset + size, 500)).save())
