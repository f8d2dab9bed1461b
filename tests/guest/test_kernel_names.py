"""Names from a running kernel that has modules and KASLR, and can hide its addresses."""
import contextlib
import re
from pathlib import Path

from binaries import map_kernel_code, names_in, new_recording, stacks_in
from perfdata import KERNEL
from recording import record
from tools import perch, perf, run

KPTR_RESTRICT = Path("/proc/sys/kernel/kptr_restrict")


def listed(name):
    return int(re.search(rf"^(\w+) \w {name}\b", Path("/proc/kallsyms").read_text(), re.M)[1], 16)


def test_kernel_and_module_frames_agree_with_perf():
    record("-e", "9p:9p_client_req", "--kernel-callchains", "-g", "ls", "-R", "/usr/share/dpkg")
    ours = stacks_in("out.data")
    assert ours == stacks_in("out.data", tool=perf)
    assert any("p9_client_rpc" in stack for stack in ours)


def test_a_module_that_has_moved_is_named_unless_it_is_another_build():
    run("modprobe", "pcspkr")
    start = int(re.search(r"^pcspkr .* (0x\w+)", Path("/proc/modules").read_text(), re.M)[1], 16)
    loaded_id = Path("/sys/module/pcspkr/notes/.note.gnu.build-id").read_bytes()[16:]
    text, offset, elsewhere = listed("_text"), listed("pcspkr_probe") - start, 0xffffffffd0000000
    for recorded_id, expected in (loaded_id, "pcspkr_probe"), (bytes(range(20)), "[unknown]"):
        recording = new_recording()
        map_kernel_code(recording, "[kernel.kallsyms]_text", text, 1 << 24, text)
        map_kernel_code(recording, "[pcspkr]", elsewhere, 1 << 14, recorded_id=recorded_id)
        recording.sample(misc=KERNEL, ip=elsewhere + offset, time=1)
        assert names_in(recording)[0] == [expected]


def test_a_modules_file_is_laid_out_as_the_kernel_does():
    start = int(re.search(r"^9pnet .* (0x\w+)", Path("/proc/modules").read_text(), re.M)[1], 16)
    functions = re.findall(r"^(\w+) [tT] (\S+)\t\[9pnet]$", Path("/proc/kallsyms").read_text(),
                           re.M)
    path = next(Path("/lib/modules").glob("*/kernel/net/9p/9pnet.ko*"))
    recording = new_recording()
    map_kernel_code(recording, "[kernel.kallsyms]_text", 1 << 63, 4096, 1 << 63, bytes(range(20)))
    map_kernel_code(recording, str(path), start, 1 << 20)
    for time, (address, _) in enumerate(functions, 1):
        recording.sample(misc=KERNEL, ip=int(address, 16), time=time)
    names = names_in(recording)[0]
    assert set(zip((address for address, _ in functions), names, strict=True)) <= set(functions)
    assert any(name.endswith(".cold") for name in names)


@contextlib.contextmanager
def hidden_addresses():
    before = KPTR_RESTRICT.read_text()
    KPTR_RESTRICT.write_text("2")
    try:
        yield
    finally:
        KPTR_RESTRICT.write_text(before)


def test_hidden_addresses_give_one_warning_and_no_names():
    record("-e", "raw_syscalls:sys_enter", "--kernel-callchains", "-g", "true")
    with hidden_addresses():
        result = perch("script", "-i", "out.data", "-F", "ip,sym")
    assert set(result.stdout.split()[1::2]) == {"[unknown]"}
    assert result.stderr.count("shows no addresses") == 1 and "kptr_restrict" in result.stderr


def test_recording_with_hidden_addresses_says_so_and_names_user_code():
    with hidden_addresses():
        result = record("-e", "raw_syscalls:sys_enter", "-g", "true")
    assert "kptr_restrict" in result.stderr
    assert any(stack[-1] != "[unknown]" for stack in stacks_in("out.data"))
