# SPDX-License-Identifier: GPL-2.0-or-later
"""archive and archive --unpack."""
import io
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from binaries import (BASE, build_id, map_kernel_code, names_in, new_recording, offset_of,
                      recording_of)
from cache import build_other_work, build_work, cached, move_home, tree
from perfdata import KERNEL, Feature
from recording import record
from tools import perch, perf, run

PERF_ARCHIVE = Path("/usr/lib/perf-core/perf-archive")


@pytest.fixture
def work():
    os.mkdir("bin")
    return build_work("bin/work")


def at_leaf(work, path=None):
    return recording_of(path or work, [offset_of(work, "leaf")], build_id(work))


def members(archive):
    with tarfile.open(archive) as tar:
        return tar.getnames()


def write_tar(*entries):
    """Each entry is a name and its contents, or a name, a link's target and its type."""
    with tarfile.open("made.tar.bz2", "w:bz2") as tar:
        for name, contents, *kind in entries:
            member = tarfile.TarInfo(name)
            if kind:
                member.type, member.linkname, contents = kind[0], contents, b""
            member.size = len(contents)
            tar.addfile(member, io.BytesIO(contents))
    return "made.tar.bz2"


def test_the_report_is_the_same_under_an_empty_home_with_the_binaries_gone(work, monkeypatch):
    def report():
        return perch("report", "-i", "out.data", "--stdio", "--sort", "dso,sym,srcline")

    run("objcopy", "--only-keep-debug", work, "bin/work.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=bin/work.debug", work)
    shutil.copy("/lib/x86_64-linux-gnu/libc.so.6", "bin")
    record("--call-graph", "dwarf", "-e", "cpu-clock:u", "-F", "500", "env",
           f"LD_LIBRARY_PATH={work.parent}", work, "100")
    before = report()
    assert all(name in before.stdout for name in ("other_leaf", "work.c:", "__libc_start_main"))
    assert not perch("archive", "out.data").stderr

    shutil.rmtree("bin")
    move_home(monkeypatch, "elsewhere")
    assert "other_leaf" not in report().stdout
    perch("archive", "--unpack", "out.data.tar.bz2")
    assert (report().stdout, report().stderr) == (before.stdout, before.stderr)


def test_tar_unpacks_the_same_files_and_perf_reads_them(work, build_id_cache, monkeypatch):
    recording = at_leaf(work)
    assert "tar xf built.data.tar.bz2" in perch("archive", recording.save()).stdout
    assert not build_id_cache.exists()
    work.unlink()
    perch("archive", "--unpack", "built.data.tar.bz2")
    by_tar = move_home(monkeypatch, "elsewhere")
    by_tar.mkdir()
    run("tar", "xf", "built.data.tar.bz2", "-C", by_tar)
    assert tree(by_tar) == tree(build_id_cache)
    assert names_in(recording, tool=perf)[0] == ["leaf"]


@pytest.mark.skipif(not PERF_ARCHIVE.exists(), reason="needs perf's archive script")
def test_unpacks_perfs_archive(work, monkeypatch):
    perf("record", "-o", "perf.data", "--no-bpf-event", "-e", "cpu-clock:u", work, "50")
    run("bash", PERF_ARCHIVE)
    work.unlink()
    move_home(monkeypatch, "elsewhere")
    assert not perch("archive", "--unpack").stderr
    assert "other_leaf" in perch("report", "-i", "perf.data", "--stdio").stdout


def test_through_a_pipe(work, build_id_cache):
    archive = perch("archive", "-o", "-", "-", input=at_leaf(work).pipe(), text=False).stdout
    perch("archive", "--unpack", "-", input=archive, text=False)
    assert cached(build_id_cache, work).read_bytes() == work.read_bytes()


def test_kernel_symbols_travel():
    start = 0xffffffff81000000
    recording = new_recording(hostname="far", release="1.0")
    map_kernel_code(recording, "[kernel.kallsyms]_text", start, 1 << 20, start, b"k" * 20)
    recording.sample(ip=start + 0x110, misc=KERNEL, time=1)
    Path("list").write_text(f"{start:x} T _text\n{start + 0x100:x} T far_function\n")
    result = perch("archive", recording.save(), check=False)
    assert result.returncode == 1 and "--kallsyms" in result.stderr
    perch("archive", "--kallsyms", "list", "built.data")
    assert f"[kernel.kallsyms]/{'6b' * 20}/kallsyms" in members("built.data.tar.bz2")
    perch("archive", "--unpack", "built.data.tar.bz2")
    assert names_in(recording)[0] == ["far_function"]


def test_the_vdso_travels():
    Path("clock.c").write_text("#include <time.h>\nint main(void) { struct timespec now;"
                               "for (int i = 0; i < 1000000; i++) clock_gettime(1, &now); }")
    run("gcc", "clock.c", "-o", "clock")
    record("-N", "-e", "cpu-clock:u", "./clock")
    perch("archive", "out.data")
    assert any(name.startswith("[vdso]/") and name.endswith("/vdso")
               for name in members("out.data.tar.bz2"))


def test_jit_symbols_travel_with_their_own_recording_only():
    def jit_recording(command):
        recording = new_recording()
        recording.features[Feature.CMDLINE] = recording.strings(command)
        recording.mmap2("//anon", BASE, 4096, pid=pid)
        recording.sample(ip=BASE + 8, pid=pid, time=1)
        return recording

    pid = 4000001
    os.makedirs("root/tmp")
    Path(f"root/tmp/perf-{pid}.map").write_text(f"a secret\n{BASE:x} 10 JS:*hot loop\r\n")
    perch("archive", "--symfs", "root", jit_recording("first").save())
    perch("archive", "--unpack", "built.data.tar.bz2")
    assert b"secret" not in next(Path.home().rglob("map")).read_bytes()
    assert names_in(jit_recording("first"))[0] == ["JS:*hot loop"]
    assert names_in(jit_recording("second"))[0] == ["[unknown]"]


def test_a_binary_without_a_build_id_travels():
    work = build_work("work", "-Wl,--build-id=none")
    path = recording_of(work, [offset_of(work, "leaf")]).save()
    perch("archive", path)
    perch("archive", "--unpack", "built.data.tar.bz2")
    perch("inject", "-i", path, "-o", "copy.data")
    build_other_work("work", "-Wl,--build-id=none")
    for name in path, "copy.data":
        assert perch("script", "-i", name, "-F", "ip,sym").stdout.split()[1] == "leaf"


def test_missing_binaries_are_named_and_failure_keeps_the_earlier_archive(work):
    os.mkfifo("fifo")
    recording = at_leaf(work)
    recording.mmap2(os.path.abspath("fifo"), 4096, 4096, build_id=b"f" * 20)
    recording.sample(ip=4100, time=9)
    assert "fifo is not in the archive" in perch("archive", recording.save(), timeout=60).stderr
    work.unlink()
    before = tree(".")
    for options in [], ["-o", "built.data"]:
        assert perch("archive", "built.data", *options, check=False).returncode == 1
    assert tree(".") == before


def test_a_recorded_path_cannot_climb_out(work):
    perch("archive", at_leaf(work, f"/../../..{work}").save())
    assert not any(".." in name or name[0] == "/" for name in members("built.data.tar.bz2"))


def test_odd_members_stay_inside_the_cache(work, build_id_cache):
    outside, digits = Path("outside").resolve(), build_id(work).hex()
    outside.mkdir()
    archive = write_tar(
        ("escape", str(outside), tarfile.SYMTYPE),
        (f".build-id/{digits[:2]}/{digits[2:]}", str(outside), tarfile.SYMTYPE),
        (f"escape/{digits}/elf", work.read_bytes()),
        (f"../../outside/{'11' * 20}/kallsyms", b"1 T a\n"),
        (f"{outside}/{'22' * 20}/kallsyms", b"1 T a\n"),
        (f"hard/{'33' * 20}/kallsyms", str(work), tarfile.LNKTYPE),
        (f"pipe/{'44' * 20}/elf", "", tarfile.FIFOTYPE),
        (f"liar/{'55' * 20}/elf", work.read_bytes()),
        ("../.profile", b"words"))
    result = perch("archive", "--unpack", archive)
    assert "Unpacked 3 files" in result.stdout
    assert "4 members" in result.stderr and "liar does not have the build id" in result.stderr
    assert not os.listdir(outside) and os.listdir(Path.home()) == [".debug"]
    assert all(build_id_cache in path.resolve().parents for path in build_id_cache.rglob("*"))
    assert cached(build_id_cache, work).read_bytes() == work.read_bytes()


def test_a_damaged_archive_fails_and_leaves_no_part_of_a_file(work, build_id_cache):
    perch("archive", at_leaf(work).save())
    whole = Path("built.data.tar.bz2").read_bytes()
    for contents in b"", b"words" * 200, whole[:len(whole) // 2], whole[:99] + b"?" + whole[100:]:
        Path("bad").write_bytes(contents)
        result = perch("archive", "--unpack", "bad", check=False)
        assert result.returncode == 1 and "bad" in result.stderr
        assert not build_id_cache.exists() or not tree(build_id_cache)
