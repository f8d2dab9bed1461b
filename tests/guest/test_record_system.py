"""Recording whole CPUs, kernel modules, and onto a disk that fills."""
import os
import re
import signal
from pathlib import Path

import pytest

from readback import build_id_of, build_ids, claimed_samples, sample_count, shares, stacks, tally
from recording import record, running, wait_for_size
from tools import PERCH, perch, perf, run


@pytest.fixture
def busy_on_cpu_1(work):
    """A process that started before the recording, so that only /proc describes it."""
    with running(work, 600_000, preexec_fn=lambda: os.sched_setaffinity(0, {1})):
        yield


def test_all_cpus_sees_running_tasks_new_tasks_and_the_kernel(busy_on_cpu_1, work):
    result = record("-a", "-g", "-F", 250, "taskset", "-c", 0, "dd", "if=/dev/urandom",
                    "of=/dev/null", "bs=1M", "count=30")
    assert sample_count("out.data") == claimed_samples(result.stderr)
    assert {"work", "dd"} <= set(tally("out.data", "comm"))
    found = stacks("out.data")
    assert any(stack[:3] == ("leaf", "mid", "main") for stack in found)
    assert any("vfs_read" in stack for stack in found)
    assert build_ids("out.data")[str(work)] == build_id_of(work)


def test_one_cpu_leaves_out_the_other(busy_on_cpu_1):
    record("-C", 1, "-F", 250, "sleep", 0.5)
    assert set(tally("out.data", "cpu")) == {"[001]"}
    assert shares("out.data", "sym").most_common(1)[0][0] == "leaf"
    record("-C", 0, "-F", 250, "sleep", 0.5)
    assert "work" not in tally("out.data", "comm")


def test_with_no_target_every_cpu_is_recorded_until_a_signal(busy_on_cpu_1):
    with running(PERCH, "record", "-F", 250, "-o", "out.data") as recorder:
        wait_for_size("out.data", 1)
        wait_for_size("out.data", os.path.getsize("out.data") + 5000)
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(60) == 128 + signal.SIGINT
    assert "work" in tally("out.data", "comm")


def test_exclude_perf_leaves_out_the_recorder():
    for options, is_recorded in ([], True), (["--exclude-perf"], False):
        result = record("-a", "-e", "raw_syscalls:sys_enter", *options, "sh", "-c", "echo $PPID $$")
        recorder, shell = result.stdout.split()
        pids = tally("out.data", "pid")
        assert shell in pids and (recorder in pids) == is_recorded


def test_modules_are_mapped_and_their_functions_named():
    record("-e", "9p:9p_client_req", "-g", "ls", "-R", Path(__file__).parent, "/usr/share/dpkg")
    assert any("p9_client_rpc" in stack for stack in stacks("out.data"))
    mappings = perf("script", "-i", "out.data", "--show-mmap-events").stdout
    found = build_ids("out.data")
    for line in Path("/proc/modules").read_text().splitlines():
        name, _, _, _, _, address = line.split()[:6]
        path = re.search(rf"MMAP -1/0: \[{address}\(.* x (/lib/modules/\S+)", mappings)[1]
        assert Path(path).name.split(".")[0].replace("-", "_") == name and os.path.exists(path)
        note = Path(f"/sys/module/{name}/notes/.note.gnu.build-id").read_bytes()
        assert found[path] == note[16:].hex()


def test_a_full_disk_leaves_what_fitted_and_the_earlier_recording(work, tmp_path):
    run("mount", "-t", "tmpfs", "-o", "size=1m", "small", tmp_path)
    try:
        output = tmp_path / "out.data"
        perch("record", "-o", output, "true")
        good = output.read_bytes()
        results = [perch("record", "-o", output, "-F", 250, "--call-graph", "dwarf", work, 600_000,
                         check=False) for _ in range(2)]
        assert all(result.returncode == 1 and "No space left" in result.stderr
                   for result in results)
        assert (tmp_path / "out.data.old").read_bytes() == good
        assert sample_count(output, perch) > 50
    finally:
        run("umount", tmp_path)


def test_off_cpu_time_on_all_cpus_is_that_of_programs(busy_on_cpu_1):
    record("-a", "--off-cpu", "--call-graph", "unwind", "-F", 99, "sh", "-c", "sleep 1; true")
    shown = perf("script", "-i", "out.data", "-G", "-F", "comm,period,event").stdout
    waits = re.findall(r"(\S+) +(\d+) +offcpu-time", shown)
    assert sum(int(period) for comm, period in waits if comm == "sleep") >= 0.99e9
    assert not [comm for comm, _ in waits if comm.startswith(("swapper", "kworker", "rcu_"))]
    assert any(stack[:3] == ("leaf", "mid", "main") for stack in stacks("out.data"))
