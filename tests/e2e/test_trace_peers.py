"""perch trace beside strace and perf trace."""
import os
import random
import re
from pathlib import Path

import pytest

from recording import needs_root
from tools import compile_program, perch, perf, run
from traces import calls, finished, summaries, trace

pytestmark = needs_root

STRACE_LINE = re.compile(r"(\w+)\((.*)\) += (.*)")
# What these return differs from run to run.
VARYING = {"brk", "mmap", "mremap", "getpid", "gettid", "set_tid_address", "getppid"}
WITH_PATHS = {"access", "chdir", "execve", "faccessat2", "getcwd", "getxattr", "lgetxattr",
              "newfstatat", "openat", "readlink", "rename", "statfs", "statx", "unlink"}


def essence(name, arguments, result):
    """A call's name, the paths that it was given, its descriptors' paths, and its result."""
    paths = re.findall(r'"([^"]*)"', arguments)[:1] if name in WITH_PATHS else []
    outside_strings = re.sub(r'"(\\.|[^"\\])*"', "", arguments)
    without_ids = re.sub(r"\[\d+\]|(?<=/proc/)\d+", "", outside_strings)
    descriptors = re.findall(r"\b\d+<[^>]*>", without_ids)
    value = re.match(r"-1 \w+|\?|\w+", result)[0]
    # perch gives fcntl's flags by name alone.
    if name in VARYING or name == "fcntl" and "GETF" in arguments:
        value = None
    elif value[0].isdigit():
        value = int(value, 8 if re.fullmatch(r"0\d+", value) else 0)
    return name, [path for path in paths if path], descriptors, value


@pytest.fixture
def repository():
    Path("project/folder").mkdir(parents=True)
    for name in "tracked", "folder/a b":
        Path("project", name).write_text(name)
        # Otherwise git would doubt its index, and rewrite it on only one of the runs.
        os.utime(Path("project", name), (1e9, 1e9))
    Path("project/link").symlink_to("tracked")
    run("git", "init", "project")
    run("git", "-C", "project", "add", "tracked", "folder")


@pytest.mark.parametrize("command", [
    "ls -l project", "git --no-optional-locks -C project status", "/usr/bin/python3 -B -c pass"])
def test_calls_paths_and_results_agree_with_strace(repository, command):
    # With the same addresses and hashes, both runs allocate alike.
    same = ["setarch", "--addr-no-randomize", *command.split()]
    environment = {"PYTHONHASHSEED": "0"}
    run("strace", "-y", "-e", "signal=none", "-o", "strace.txt", *same, env=environment)
    matches = map(STRACE_LINE.fullmatch, Path("strace.txt").read_text().splitlines())
    theirs = [essence(*match.groups()) for match in matches if match]
    ours = [essence(call.name, call.arguments, call.result)
            for call in finished(trace("--no-inherit", *same, env=environment))]
    assert len(theirs) > 100
    assert ours == theirs


@pytest.fixture(scope="module", params=[perch, perf], ids=["perch", "perf"])
def recording(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    traced = compile_program("traced.c", folder / "traced")
    request.param("trace", "record", "-N", "--no-bpf-event", "-o", folder / "calls.data",
                  "sh", "-c", f"{traced} mixed 20; {traced} family")
    return folder / "calls.data"


def test_either_tool_replays_the_others_recording(recording):
    def outline(text):
        return [(call.tid, call.name, call.duration, call.result.split()[0])
                for call in finished(text) if call.name in ("access", "close", "openat")]

    ours, theirs = trace("-S", "-i", recording), perf("trace", "-S", "-i", recording).stderr
    assert len(outline(ours)) > 60
    for (*our_call, our_time, our_result), (*their_call, their_time, their_result) \
            in zip(outline(ours), outline(theirs), strict=True):
        assert (our_call, our_result) == (their_call, their_result)
        assert float(our_time) == pytest.approx(float(their_time), abs=0.0011)
    their_threads = summaries(theirs)
    assert summaries(ours).keys() == their_threads.keys()
    for thread, rows in summaries(ours).items():
        assert rows.get("access") == their_threads[thread].get("access")


def test_a_replay_can_be_narrowed(recording):
    found = calls(trace("-i", recording, "-e", "getppid"))
    assert {call.name for call in found} == {"getppid"}
    assert calls(trace("-i", recording, "-e", "getppid", "-t", found[-1].tid))[0].comm == "child"
    assert len(calls(trace("-i", recording, "--max-events", 5))) == 5
    assert "would replace" in perch("trace", "-i", recording, "-o", recording, check=False).stderr


def test_faults_and_stacks_are_recorded_and_replayed_through_a_pipe():
    recorded = perch("trace", "-F", "min", "record", "-N", "--call-graph", "unwind", "-o", "-",
                     "true", text=False).stdout
    text = perch("trace", "-i", "-", "-o", "-", input=recorded, text=False).stdout.decode()
    assert "minfault [" in text and "exit_group(" in text and "_start (" in text


def test_a_profile_is_refused():
    perch("record", "-N", "-e", "cpu-clock", "-o", "profile.data", "true")
    result = perch("trace", "-i", "profile.data", check=False)
    assert result.returncode == 1 and "perch trace record" in result.stderr


def test_damaged_recordings_do_no_harm(recording):
    generator = random.Random(7)
    for _ in range(40):
        data = bytearray(recording.read_bytes())
        for _ in range(12):
            data[generator.randrange(len(data))] = generator.randrange(256)
        Path("damaged.data").write_bytes(data)
        assert perch("trace", "-S", "-i", "damaged.data", check=False).returncode in (0, 1)
