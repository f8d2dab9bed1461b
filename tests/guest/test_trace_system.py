"""Tracing the whole system, CPUs, users and cgroups."""
import contextlib
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from recording import NOBODY, running, wait_until
from tools import PERCH, run
from traces import calls, summaries, trace

with_and_without_bpf = pytest.mark.parametrize("mode", [[], ["--no-bpf"]], ids=["bpf", "plain"])


@pytest.fixture(scope="module")
def traced():
    return shutil.copy(Path(os.environ["GUEST_PROGRAMS"]) / "traced", "/tmp/traced")


@contextlib.contextmanager
def waiting(traced, preparations):
    """A program for each preexec_fn, which on request calls getppid in two threads and a child."""
    with contextlib.ExitStack() as stack:
        programs = [stack.enter_context(running(traced, "family-on-request", preexec_fn=prepare))
                    for prepare in preparations]
        assert all(program.stdout.readline() for program in programs)
        yield programs


def watch(programs, *words):
    """The tracer's pid, and its text for the time in which the programs run to their ends."""
    Path("live.txt").unlink(missing_ok=True)
    with running(PERCH, "trace", "-o", "live.txt", *words) as tracer:
        wait_until(lambda: os.path.exists("live.txt") or tracer.poll() is not None)
        for program in programs:
            program.communicate("\n")
        tracer.send_signal(signal.SIGINT)
        assert tracer.communicate(timeout=120)[1] == ""
    return tracer.pid, Path("live.txt").read_text()


def callers(text):
    return {int(call.tid) for call in calls(text) if call.name == "getppid"}


@with_and_without_bpf
def test_filter_pids_leaves_out_those_listed_and_the_tracer(traced, mode):
    with waiting(traced, [None] * 5) as programs:
        pids = [program.pid for program in programs]
        listed, others = set(pids[:3]), set(pids[3:])
        tracer, text = watch(programs, *mode, "-a", "--filter-pids", ",".join(map(str, listed)),
                             "--json", "-e", "!ppoll,sched:sched_process_exit")
    seen = set(map(int, re.findall(r'"pid":(\d+),"tid"', text)))
    assert not seen & (listed | {tracer})
    assert seen >= others | {os.getpid()}
    # Each child is a process of its own, and so is not left out.
    assert text.count('"name":"getppid"') == 3 * len(others) + len(listed)


@with_and_without_bpf
def test_with_no_target_all_but_the_tracer_is_traced(traced, mode):
    with waiting(traced, [None]) as programs:
        _, text = watch(programs, *mode, "-s")
    comms = [comm for comm, _ in summaries(text)]
    assert "perch" not in comms and comms.count("traced") == 2 and "child" in comms


@with_and_without_bpf
@pytest.mark.parametrize("target", ["-C 1", "-u nobody", "-G traced"])
def test_a_cpu_a_user_or_a_cgroup_leaves_out_the_others(traced, mode, target):
    root = Path("/sys/fs/cgroup")
    # Linux 6.1 gives new cgroups their perf_event state only after this file has been written.
    (root / "cgroup.subtree_control").write_text("+pids")
    (root / "traced").mkdir(exist_ok=True)

    def go_inside():
        (root / "traced" / "cgroup.procs").write_text("0")
        os.sched_setaffinity(0, {1})
        os.setuid(NOBODY)

    with waiting(traced, [lambda: os.sched_setaffinity(0, {0}), go_inside]) as programs:
        _, text = watch(programs, *mode, "-e", "getppid", *target.split())
    assert len(callers(text)) == 3 and programs[1].pid in callers(text)


def test_this_kernel_gives_paths_descriptors_and_stacks(traced):
    assert 'argv: ["first", "second"]' in trace("-e", "execve", traced, "untouched")
    result = run(PERCH, "trace", "-e", "fsync", traced, "kinds")
    assert [call.arguments for call in calls(result.stderr)] \
        == [f"fd: {name}" for name in result.stdout.splitlines()]
    assert " outer (" in trace("--call-graph", "unwind", "-e", "getppid", traced, "stack")


def test_a_tracer_in_a_pid_namespace_sees_only_that(traced):
    with running("sh", "-c", "while sleep 0.05; do :; done"):
        result = run("unshare", "--pid", "--fork", "--mount-proc", PERCH, "trace", "-a", "-s",
                     traced, "family")
    assert sorted(comm for comm, _ in summaries(result.stderr)) == ["child", "traced", "traced"]
