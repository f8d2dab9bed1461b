"""Where the names of kernel code come from, and when they are withheld."""
import re
from pathlib import Path

import pytest

from binaries import address_of, build_id, map_kernel_code, names_in, new_recording, section
from perfdata import KERNEL, Type, terminated
from recording import needs_root, record
from toolchains import source_place
from tools import PROGRAMS, compile_program, perch, perf, run

UNKNOWN = "[unknown]"
TEXT, MODULE, SLIDE = 0xffffffff81000000, 0xffffffffc0000000, 0x1e00000
OTHER_ID = bytes(range(20))
LISTING = f"""{TEXT:x} T _text
{TEXT + 0x100:x} t schedule
{TEXT + 0x200:x} T _ZN6kernel4initEv
{TEXT + 0x300:x} T _etext
{MODULE + 0x40:x} t ext4_sync\t[ext4]
{MODULE + 0x1000:x} t fat_sync\t[v_fat]
"""


def kernel_recording(addresses, text=TEXT, recorded_id=None, modules=(), **host):
    recording = new_recording(**host)
    map_kernel_code(recording, "[kernel.kallsyms]_text", text, 1 << 26, text, recorded_id)
    for path, start, module_id in modules:
        map_kernel_code(recording, str(path), start, 0x1000, recorded_id=module_id)
    for time, address in enumerate(addresses, 1):
        recording.sample(misc=KERNEL, ip=address, time=time)
    return recording


@pytest.fixture(scope="module")
def running():
    """The running kernel's _text, and addresses all over its code."""
    listing = Path("/proc/kallsyms").read_text()
    text, end = (int(re.search(rf"^(\w+) \w {name}$", listing, re.M)[1], 16)
                 for name in ("_text", "_etext"))
    if not text:
        pytest.skip("/proc/kallsyms hides its addresses from this user")
    return text, range(text, end, (end - text) // 3000)


@pytest.fixture
def listing():
    Path("kallsyms").write_text(LISTING)
    return "kallsyms"


@pytest.fixture
def vmlinux(tmp_path):
    """tests/programs/work.c, linked as a kernel is."""
    run("gcc", "-O2", "-g", "-nostdlib", "-static", "-fPIE", PROGRAMS / "work.c", "-o", "vmlinux",
        f"-Wl,-Ttext={TEXT:#x},--defsym=_text=main,-e,main,--unresolved-symbols=ignore-all",
        "-Datol(x)=0", "-Dclock()=0", "-Datoi(x)=0", "-D_STDLIB_H", "-D_TIME_H",
        "-DCLOCKS_PER_SEC=1000")
    return tmp_path / "vmlinux"


def test_the_running_kernel_agrees_with_perf(running):
    text, addresses = running
    recording = kernel_recording(addresses, text)
    ours, _ = names_in(recording)
    assert ours == names_in(recording, "--kallsyms", "/proc/kallsyms", tool=perf)[0]
    assert len(set(ours)) > 1000


def test_an_earlier_boot_of_the_running_kernel_is_slid(running):
    text, addresses = running
    running_id = bytes.fromhex(perf("buildid-list", "-k").stdout)
    earlier = kernel_recording([address - SLIDE for address in addresses], text - SLIDE, running_id,
                               hostname="elsewhere")
    assert names_in(earlier) == names_in(kernel_recording(addresses, text))


@pytest.mark.parametrize("difference", [{"recorded_id": OTHER_ID}, {"hostname": "elsewhere"},
                                        {"release": "2.6.32"}, {"arch": "riscv64"}])
def test_another_kernel_is_not_named_from_the_running_one(running, difference):
    text, addresses = running
    names, warnings = names_in(kernel_recording(addresses, text, **difference))
    assert set(names) == {UNKNOWN}
    assert len(warnings.splitlines()) == 1 and "--kallsyms" in warnings


@pytest.mark.parametrize("slide", [0, SLIDE])
def test_a_kallsyms_file(listing, slide):
    recording = kernel_recording([TEXT + slide + 0x1ff, TEXT + slide + 0x200], TEXT + slide,
                                 OTHER_ID)
    assert names_in(recording, "--kallsyms", listing) == (["schedule", "_ZN6kernel4initEv"], "")
    assert names_in(recording, "--kallsyms", listing, "--demangle-kernel")[0][1] == "kernel::init"


def test_hidden_addresses_are_explained():
    Path("kallsyms").write_text(re.sub(r"(?m)^\w+", "0" * 16, LISTING))
    names, warnings = names_in(kernel_recording([TEXT]), "--kallsyms", "kallsyms")
    assert names == [UNKNOWN] and "kptr_restrict" in warnings


@pytest.mark.parametrize("option", ["--kallsyms", "--vmlinux", "--symfs"])
def test_a_mistyped_source_of_symbols_is_an_error(option):
    result = perch("script", "-i", kernel_recording([TEXT]).save(), option, "absent", check=False)
    assert result.returncode != 0 and "absent" in result.stderr and not result.stdout


def test_kallsyms_in_perfs_cache(tmp_path):
    digits = OTHER_ID.hex()
    entry = tmp_path / ".build-id" / digits[:2] / digits[2:]
    entry.mkdir(parents=True)
    (entry / "kallsyms").write_text(LISTING)
    assert names_in(kernel_recording([TEXT + 0x100], recorded_id=OTHER_ID),
                    env={"PERF_BUILDID_DIR": str(tmp_path)}) == (["schedule"], "")


def test_modules_are_named_only_from_their_own_lines(listing):
    modules = [("[ext4]", MODULE, None), ("/lib/modules/6.1/v-fat.ko.xz", MODULE + 0x1000, None),
               ("[unlisted]", MODULE + 0x2000, None)]
    addresses = [MODULE, MODULE + 0x40, MODULE + 0x1000, MODULE + 0x2000]
    names, _ = names_in(kernel_recording(addresses, modules=modules), "--kallsyms", listing)
    assert names == [UNKNOWN, "ext4_sync", "fat_sync", UNKNOWN]
    # After another boot, modules are somewhere else.
    names, _ = names_in(kernel_recording(addresses, TEXT + SLIDE, modules=modules),
                        "--kallsyms", listing)
    assert names == [UNKNOWN] * 4


def test_a_module_is_named_from_its_file(tmp_path):
    run("gcc", "-O2", "-g", "-r", "-Wl,--build-id", PROGRAMS / "work.c", "-o", "work.ko")
    addresses = [MODULE + address_of("work.ko", name) for name in ("leaf", "mid")]
    for recorded_id, expected in (build_id("work.ko"), ["leaf", "mid"]), (OTHER_ID, [UNKNOWN] * 2):
        recording = kernel_recording(addresses, recorded_id=OTHER_ID,
                                     modules=[(tmp_path / "work.ko", MODULE, recorded_id)])
        assert names_in(recording)[0] == expected


@pytest.mark.parametrize("packer, suffix", [("xz", "xz"), ("zstd", "zst"), ("gzip", "gz")])
def test_a_compressed_module_gives_names_and_lines(tmp_path, packer, suffix):
    run("gcc", "-O2", "-g", "-r", "-Wl,--build-id", PROGRAMS / "work.c", "-o", "work.ko")
    # The kernel puts the next code section, which has main, after .text.
    main = (section("work.ko", ".text")[2] + 15) // 16 * 16
    addresses = [MODULE + address_of("work.ko", "leaf"), MODULE + main]
    recording = kernel_recording(addresses, recorded_id=OTHER_ID, modules=[
        (tmp_path / f"work.ko.{suffix}", MODULE, build_id("work.ko"))])
    run(packer, "work.ko")
    text = perch("script", "-i", recording.save(), "-F", "ip,sym,srcline").stdout
    assert text.split()[1:3] == ["leaf", source_place("work.c", "start = sink")]
    assert text.split()[4] == "main" and text.split()[5].startswith("work.c:")


@needs_root
def test_a_vmlinux_linked_elsewhere_names_a_real_recording(running):
    record("-e", "cpu-clock:k", "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=100000")
    command = "script", "-i", "out.data", "-F", "ip,sym,symoff", "--dsos", "[kernel.kallsyms]"
    expected = perch(*command).stdout
    starts = {int(address, 16) - int(offset, 16) - running[0]: name
              for address, name, offset in re.findall(r"(\w+) (\S+)\+(\w+)", expected)}
    Path("vmlinux.s").write_text("_text:\n" + "".join(
        f'.org {start}\n"{name}":\n' for start, name in sorted(starts.items())) + ".skip 65536\n")
    running_id = perf("buildid-list", "-k").stdout.strip()
    run("gcc", "-nostdlib", "-static", "vmlinux.s", "-o", "vmlinux",
        f"-Wl,-Ttext={running[0] - SLIDE:#x},--build-id=0x{running_id}")
    assert perch(*command, "--vmlinux", "vmlinux").stdout == expected and len(starts) > 5


@needs_root
def test_a_bpf_program_is_named_after_it_is_gone(tmp_path):
    program = compile_program("run_bpf.c", tmp_path / "run_bpf")
    if record("-e", "cpu-clock:k", program, check=False).returncode == 1:
        pytest.skip("this kernel does not run BPF programs")
    names = perch("script", "-i", "out.data", "-F", "ip,sym").stdout
    if "___bpf_prog_run" in names:
        pytest.skip("this kernel interprets BPF programs")
    assert len(re.findall(r"bpf_prog_\w{16}_hot_filter", names)) > 50


def test_vmlinux_gives_names_and_lines_after_a_slide(vmlinux):
    text, leaf = (address_of(vmlinux, name) + SLIDE for name in ("_text", "leaf"))
    recording = kernel_recording([leaf], text, build_id(vmlinux))
    assert names_in(recording, "--vmlinux", vmlinux) == (["leaf"], "")
    assert "work.c:" in perch("script", "-i", recording.save(), "-F", "ip,sym,srcline",
                              "--vmlinux", vmlinux).stdout

    names, warnings = names_in(kernel_recording([leaf], text, OTHER_ID), "--vmlinux", vmlinux)
    assert names == [UNKNOWN] and OTHER_ID.hex() in warnings


def test_vmlinux_is_found_by_release(vmlinux, tmp_path):
    recording = kernel_recording([address_of(vmlinux, "leaf")], address_of(vmlinux, "_text"),
                                 build_id(vmlinux), release="6.1.0-9")
    Path("usr/lib/debug/boot").mkdir(parents=True)
    vmlinux.rename("usr/lib/debug/boot/vmlinux-6.1.0-9")
    assert names_in(recording, "--symfs", tmp_path) == (["leaf"], "")


def test_generated_code_is_named_by_its_record():
    recording = kernel_recording([])
    recording.sideband(Type.KSYMBOL, recording.pack("QIHH", MODULE, 0x80, 1, 0)
                       + terminated("bpf_prog_1_filter"))
    recording.sample(misc=KERNEL, ip=MODULE + 0x7f, time=1)
    recording.sample(misc=KERNEL, ip=MODULE + 0x80, time=2)
    assert names_in(recording)[0] == ["bpf_prog_1_filter", UNKNOWN]
