"""Recording users and cgroups, every CPU in each form of file, and the kernel's own code."""
import os
import pwd
import re
import shutil
import signal
from pathlib import Path

import pytest

from readback import claimed_samples, lines, sample_count, shares, stacks, tally
from recording import record, running, wait_for_size, wait_until
from tools import PERCH, perch, perf, run

FOR_EVER = 600_000


@pytest.fixture
def two_programs(work):
    """The same program as "inside", which is in a cgroup and belongs to nobody, and "outside"."""
    root = Path("/sys/fs/cgroup")
    # Linux 6.1 gives new cgroups their perf_event state only after this file has been written.
    (root / "cgroup.subtree_control").write_text("+pids")
    cgroup = root / "recorded"
    cgroup.mkdir(exist_ok=True)

    def enter():
        (cgroup / "cgroup.procs").write_text("0")
        os.setuid(pwd.getpwnam("nobody").pw_uid)

    inside, outside = (shutil.copy(work, f"/tmp/{name}") for name in ("inside", "outside"))
    with running(inside, FOR_EVER, preexec_fn=enter), running(outside, FOR_EVER):
        yield


def test_a_user_or_a_cgroup_leaves_out_the_others(two_programs):
    for target in ["-u", "nobody"], ["-a", "-G", "recorded"]:
        record("-e", "cpu-clock", "-F", 250, *target, "sleep", 0.5)
        assert set(tally("out.data", "comm")) == {"inside"}
        assert shares("out.data", "sym", perch).most_common(1)[0][0] == "leaf"


def test_samples_name_their_cgroups(two_programs):
    record("-a", "--all-cgroups", "-F", 250, "sleep", 0.5)
    rows = {tuple(row.split()) for row in shares("out.data", "comm,cgroup")}
    assert {("inside", "/recorded"), ("outside", "/")} <= rows


def test_threads_compress_every_cpu(two_programs):
    result = record("-a", "--threads", "-z", "-g", "-F", 250, "sleep", 0.5)
    assert sample_count("out.data") == sample_count("out.data", perch) \
        == claimed_samples(result.stderr)
    assert all(Path(f"out.data/data.{cpu}").stat().st_size for cpu in range(os.cpu_count()))
    assert stacks("out.data").most_common(1)[0][0][:3] == ("leaf", "mid", "main")


def test_a_flight_recorder_names_a_process_that_came_and_went(work):
    with running(PERCH, "record", "-a", "-o", "out.data", "--overwrite", "--switch-output", "-F",
                 250, "--switch-events") as recorder:
        wait_for_size("out.data", 1)
        for count in 1, 2:
            run(work, 300)
            recorder.send_signal(signal.SIGUSR2)
            wait_until(lambda: len(list(Path().glob("out.data.2?????????????*"))) == count)
    for snapshot in Path().glob("out.data.2?????????????*"):
        for tool in perf, perch:
            assert re.search(r"work .* leaf\+", tool("script", "-i", snapshot).stdout)


def test_the_first_switch_precedes_the_samples_of_every_cpu():
    record("-a", "-e", "sched:sched_switch/immediate/", "-e", "cpu-clock/freq=250/", "-D", 300,
           "sleep", 0.6)
    events = lines(perf("script", "-i", "out.data", "-F", "event"))
    assert events[0].startswith("sched:sched_switch") and "cpu-clock" in "".join(events)


def code_at(core, address):
    loads = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", run("readelf", "-lW", core).stdout)
    with open(core, "rb", buffering=0) as file:
        for offset, start, size in ([int(word, 16) for word in load] for load in loads):
            if start <= address < start + size:
                return os.pread(file.fileno(), 64, offset + address - start)
    raise AssertionError(f"{core} lacks {address:x}")


def test_a_kept_kernel_has_its_code_and_names_its_modules():
    record("--kcore", "-e", "9p:9p_client_req", "-g", "ls", "-R", Path(__file__).parent)
    kept = Path("out.data/kcore_dir")
    symbols = (kept / "kallsyms").read_text()
    for name in "vfs_statx", "p9_client_rpc":
        start = int(re.search(rf"^(\w+) [tT] {name}\s", symbols, re.M)[1], 16)
        assert code_at(kept / "kcore", start) == code_at("/proc/kcore", start)
    (kept / "kallsyms").write_text(symbols.replace(" p9_client_rpc\t", " from_the_copy\t"))
    assert any("from_the_copy" in stack for stack in stacks("out.data", perch))
    verbose = perf("report", "-v", "--stdio", "-i", "out.data").stderr
    assert "Using out.data/kcore_dir/kallsyms for symbols" in verbose
