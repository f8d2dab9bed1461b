"""perch trace on programs that the tests start: pairing, descriptors, selection and honesty."""
import contextlib
import json
import os
import platform
import pty
import re
import select
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from recording import NOBODY, needs_root, running, wait_until
from tools import PERCH, PROGRAMS, compile_program, perch, run
from traces import calls, finished, objects, summaries, trace

pytestmark = needs_root

with_and_without_bpf = pytest.mark.parametrize("mode", [[], ["--no-bpf"]], ids=["bpf", "plain"])


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    return compile_program("traced.c", tmp_path_factory.mktemp("traced") / "traced",
                           "-fno-omit-frame-pointer")


@contextlib.contextmanager
def tracing(*words):
    """The output file takes its name once the trace is under way."""
    with running(PERCH, "trace", "-o", "live.txt", *words) as tracer:
        wait_until(lambda: os.path.exists("live.txt") or tracer.poll() is not None)
        yield tracer


def request(program):
    program.stdin.write("\n")
    program.stdin.flush()


def names(text):
    return [call.name for call in finished(text)]


# Lines

def test_a_line_has_perfs_form():
    with open(os.devnull, "w") as null:
        lines = perch("trace", "-e", "write", "echo", "hello", stdout=null).stderr
    assert re.fullmatch(r' {5}0\.000 \( *\d+\.\d{3} ms\): echo/\d+ '
                        r'write\(fd: 1</dev/null>, buf: "hello\\n", count: 6\) {21}= 6\n', lines)


def test_the_trace_runs_from_the_exec_to_the_exit():
    first, *_, last = finished(trace("true", "x", env={"PATH": "/no/such:/usr/bin"}))
    assert (first.time, first.comm, first.name, first.result) == ("0.000", "true", "execve", "0")
    assert '"/usr/bin/true"' in first.arguments and '["true", "x"]' in first.arguments
    assert (last.name, last.duration, last.result) == ("exit_group", None, "?")


def test_threads_are_named_only_if_there_can_be_several(traced):
    assert [call.tid for call in calls(trace("--no-inherit", "-e", "getppid", traced, "family"))] \
        == [None]
    assert re.search(r"\): \d+ getppid", trace("--no-comm", "-e", "getppid", traced, "getppid"))


def test_full_times_and_samples(traced):
    *_, sample, line = trace("-T", "--print-sample", "-e", "getppid", traced,
                             "getppid").splitlines()
    assert re.fullmatch(r".* exits +[\d.]+ traced (\d+)/\1 \[\d+\]", sample)
    [call] = calls(line)
    assert float(call.time) + float(call.duration) == pytest.approx(float(sample.split()[2]),
                                                                    abs=0.002)


def test_string_size_bounds_buffers():
    assert '"abcd"...' in trace("--string-size", 4, "-e", "write", "echo", "abcdefgh")
    assert "x" * 4000 in trace("--string-size", 4096, "-e", "write", "echo", "x" * 4000)


def test_memory_that_is_not_yet_paged_in_is_still_shown(traced):
    text = trace("-e", "access,execve", traced, "untouched")
    assert '"/no/such/file"' in text
    assert re.search(r'execve\(filename: "/bin/true", argv: \["first", "second"\]', text)


def test_traced_text_is_escaped(traced):
    text = trace("-S", "-e", "fsync,openat,task:task_rename", traced, "hostile")
    assert text.isascii() and not re.search(r"[\x00-\x08\x0b-\x1f]", text)
    assert [call.name for call in calls(text)][-1] == "fsync"
    assert objects("-e", "fsync", traced, "hostile")[0]["comm"].startswith("a")


def test_json_has_one_typed_object_for_each_call(traced):
    *accesses, summary = objects("-S", "-e", "access", traced, "mixed")
    last = accesses[-1]
    assert (last["type"], last["name"], last["comm"]) == ("syscall", "access", "traced")
    assert (last["args"]["filename"], last["result"], last["error"]) \
        == ("/dev/null/x", -1, "ENOTDIR")
    [row] = summary["syscalls"]
    assert row["total_ns"] == sum(call["duration_ns"] for call in accesses)
    assert row["errors"]["ENOTDIR"] == 1


# Pairing

@with_and_without_bpf
def test_an_interrupted_call_is_continued_and_restarted(traced, mode):
    lines = calls(trace(*mode, "-e", "read,write,kill,rt_sigreturn", traced, "restart"))
    child = next(call.tid for call in lines if call.name == "rt_sigreturn")
    own = [call for call in lines if call.tid == child]
    assert [call.name for call in own if call.result] == ["read", "rt_sigreturn", "read"]
    first, continuation = own[:2]
    assert first.result is None and continuation.continued and continuation.time == first.time
    assert "ERESTARTSYS" in continuation.result and own[-1].result == "2"
    assert mode or '"hi"' in own[-1].arguments
    ends = [float(call.time) + float(call.duration) for call in lines if call.duration]
    assert all(earlier < later + 0.003 for earlier, later in zip(ends, ends[1:]))


@with_and_without_bpf
def test_restart_syscall_follows_the_call_that_it_resumes(traced, mode):
    sleep, restart = finished(trace(*mode, "-e", "nanosleep", traced, "resume"))
    assert sleep.name == "nanosleep" and "ERESTART_RESTARTBLOCK" in sleep.result
    assert (restart.name, restart.arguments) == ("restart_syscall", "resuming: nanosleep")
    assert "restart_syscall" not in trace(*mode, "-e", "kill", traced, "resume")


@with_and_without_bpf
def test_an_exec_from_a_thread_returns_in_the_leader(traced, mode):
    launch, call = objects(*mode, "-e", "execve", traced, "thread-exec")
    assert (call["tid"], call["comm"], call["result"]) == (launch["pid"], "true", 0)
    assert call["duration_ns"] > 0
    assert mode or call["args"]["argv"] == ["from a thread"]


@with_and_without_bpf
def test_a_32_bit_program_has_its_own_numbers(mode):
    if platform.machine() != "x86_64":
        pytest.skip("needs x86-64")
    run("gcc", "-m32", "-nostdlib", "-static", PROGRAMS / "traced_i386.S", "-o", "old")
    try:
        run("./old", check=False)
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    text = trace(*mode, "./old", check=False)
    assert names(text) == ["execve", "access", "socketcall" if mode else "socket", "exit"]
    assert "ENOENT" in finished(text)[1].result
    assert mode or '"/no/such/file"' in text


def test_a_terminal_shows_where_a_program_is_blocked():
    ours, theirs = pty.openpty()
    with running(PERCH, "trace", "-o", os.ttyname(theirs), "-e", "clock_nanosleep", "sleep", 600):
        assert select.select([ours], [], [], 60)[0]
        assert calls(os.read(ours, 4096).decode())[0].result is None
    os.close(ours)
    os.close(theirs)


# Descriptors

def synced(text):
    return [call.arguments.removeprefix("fd: ") for call in finished(text)]


def test_descriptors_are_named_as_proc_names_them(traced):
    result = perch("trace", "-e", "fsync", traced, "kinds")
    assert synced(result.stderr) == result.stdout.splitlines()
    assert len(result.stdout.splitlines()) == 9


@with_and_without_bpf
def test_descriptors_are_followed_through_dup_threads_fork_exec_and_close(traced, mode):
    assert synced(trace(*mode, "-e", "fsync", traced, "inherit")) \
        == ["21</dev/null>", "20</dev/null>", "20</dev/null>", "21", "20"]


def test_a_path_too_deep_to_follow_is_marked_as_cut():
    deep = Path(*["d"] * 200)
    deep.mkdir(parents=True)
    assert re.search(r"fd: 3<\.\.\.(/d)+>", trace("-e", "fsync", "sync", deep))


# Selection

@with_and_without_bpf
def test_names_globs_groups_and_negation(traced, mode):
    def seen(*selection):
        return set(names(trace(*mode, *selection, traced, "kinds", cwd=tempfile.mkdtemp(dir="."))))

    assert seen("-e", "sym*,socket", "--expr", "fsync") == {"symlink", "socket", "fsync"}
    assert seen("-e", "net") == {"socket"}
    assert seen() - seen("-e", "!fsync,mmap") == {"fsync", "mmap"}


def test_failures_durations_and_limits(traced):
    failures = finished(trace("--failure", traced, "mixed"))
    assert {call.result.split()[1] for call in failures} == {"ENOENT", "ENOTDIR"}
    slow = finished(trace("--duration", 29.5, traced, "mixed"))
    assert "clock_nanosleep" in {call.name for call in slow}
    assert all(float(call.duration) >= 29.5 for call in slow)
    assert len(trace("--max-events", 3, "sleep", 600).splitlines()) == 3


def test_a_delay_skips_the_start():
    assert trace("-D", 600_000, "true") == ""
    with tracing("-D", 1, "-e", "clock_nanosleep", "sh", "-c", "while sleep 0.01; do :; done"):
        wait_until(lambda: calls(Path("live.txt").read_text()))


@with_and_without_bpf
@pytest.mark.parametrize("option, count", [("-p", 3), ("-t", 1)])
def test_a_running_task_is_traced_until_it_ends(traced, mode, option, count):
    with running(traced, "family-on-request") as program, \
            running(traced, "family-on-request") as bystander:
        assert program.stdout.readline() and bystander.stdout.readline()
        with tracing(*mode, "-e", "getppid", option, program.pid) as tracer:
            request(bystander)
            request(program)
            assert tracer.wait(60) == 0
    assert names(Path("live.txt").read_text()) == ["getppid"] * count


@with_and_without_bpf
def test_filter_pids_leaves_out_a_process(traced, mode):
    with running(traced, "flood-on-request") as shown, running(traced, "flood-on-request") as left:
        with tracing(*mode, "-e", "getppid", "-p", f"{shown.pid},{left.pid}", "--filter-pids",
                     left.pid) as tracer:
            left.communicate("\n\n")
            shown.communicate("\n\n")
            tracer.wait(60)
    assert [call.tid for call in calls(Path("live.txt").read_text())] == [str(shown.pid)]


@pytest.mark.parametrize("mode", [[], ["-s"], ["--no-bpf"]], ids=["bpf", "summed", "plain"])
def test_ids_are_those_of_the_tracers_pid_namespace(traced, mode):
    result = run("unshare", "--pid", "--fork", "--mount-proc", PERCH, "trace", "--json", *mode,
                 "-e", "getppid", traced, "family")
    found = [json.loads(line) for line in result.stderr.splitlines()]
    assert sorted(line["comm"] for line in found) == ["child", "traced", "traced"]
    assert all(1 < line["tid"] < 20 for line in found)


def test_tracepoints_are_mixed_in_by_time(traced):
    found = objects("-e", "getppid,task:task_rename", "--filter", 'newcomm == "child"', traced,
                    "family")
    assert [line["name"] for line in found] == ["getppid", "getppid", "task:task_rename", "getppid"]
    assert found[2]["fields"]["newcomm"] == "child"
    assert found[2]["fields"]["pid"] == found[2]["tid"]


def test_tracepoints_alone_bring_no_calls():
    assert re.fullmatch(r' +0\.000 true/(\d+) sched:sched_process_exit\(comm: "true", pid: \1.*\n',
                        trace("-e", "sched:sched_process_exit", "true"))
    assert "(comm=true pid=" in trace("--libtraceevent_print", "-e", "sched:sched_process_exit",
                                      "true")


def test_nr_limits_each_event():
    text = trace("-e", "syscalls:sys_enter_mmap/nr=2/,syscalls:sys_enter_close/nr=1/", "sleep", 600)
    assert (text.count("sys_enter_mmap"), text.count("sys_enter_close")) == (2, 1)
    assert "only 'perch trace'" in perch("record", "-e", "cpu-clock/nr=1/", "true",
                                         check=False).stderr


def test_events_switch_the_trace_on_and_off(traced):
    on, off = "syscalls:sys_enter_prctl", "syscalls:sys_enter_exit_group"
    text = trace("-e", f"getppid,{on},{off}", "--switch-on", on, "--switch-off", off, traced,
                 "family")
    assert [call.comm for call in calls(text)] == ["child"]


def test_a_page_fault_names_its_code_and_its_address(traced):
    result = perch("trace", "-F", "all", traced, "fault")
    assert re.search(rf"\( 0\.000 ms\): traced/\d+ minfault \[touch_page\+0x\w+\] => "
                     rf"//anon@{result.stdout.strip()} \(d\.\)\n", result.stderr)
    assert not calls(result.stderr)
    assert {"fault", "syscall"} == {line["type"] for line in objects("-F", "min", "--syscalls",
                                                                     "true")}


@pytest.mark.parametrize("mode", ["fp", "dwarf", "unwind", "unwind --no-bpf"])
def test_calls_have_stacks(traced, mode):
    line, *stack = trace("--call-graph", *mode.split(), "-e", "getppid", traced,
                         "stack").splitlines()
    functions = [frame.split()[0] for frame in stack]
    assert calls(line) and functions[0] == "syscall"
    assert functions.index("outer") + 1 == functions.index("main")
    assert mode == "fp" or (functions[1], functions[-1]) == ("inner", "_start")


def test_stack_limits_and_kernel_frames(traced):
    words = "-e", "getppid", traced, "stack"
    assert [frame["function"] for frame in objects("--max-stack", 2, *words)[0]["stack"]] \
        == ["syscall", "inner"]
    assert trace("--min-stack", 50, *words) == ""
    assert "([kernel.kallsyms])" in trace("--call-graph", "fp", "--kernel-syscall-graph", *words)


# Summaries

@pytest.mark.parametrize("mode", ["-s", "-S", "-s --no-bpf"])
def test_summaries_count_calls_and_errors(traced, mode):
    text = trace(*mode.split(), "--errno-summary", "-e", "access,*sleep", traced, "mixed", 100)
    [rows] = summaries(text).values()
    # The loader makes one more, which fails.
    assert rows["access"][:2] == ["301", "201"]
    assert "\t\t\t\tENOENT: 101\n\t\t\t\tENOTDIR: 100\n" in text and "604 events, 100.0%" in text
    total, least, mean, most = map(float, rows["clock_nanosleep"][2:6])
    assert total == least == mean == most >= 30
    assert bool(calls(text)) == (mode == "-S")


def test_each_thread_has_its_own_summary(traced):
    text = trace("-s", "--sched", "-F", "min", "-e", "getppid", traced, "family")
    assert sorted((comm, rows["getppid"][0]) for (comm, _), rows in summaries(text).items()) \
        == [("child", "1"), ("traced", "1"), ("traced", "1")]
    assert re.search(r"child \(\d+\), \d+ events, [\d.]+%, \d+ minfaults, [\d.]+ msec", text)


def test_what_the_kernel_has_no_room_to_sum_is_still_counted(traced):
    [summary] = objects("-s", traced, "unknown", 70000)
    assert sum(row["errors"].get("ENOSYS", 0) for row in summary["syscalls"]) == 70000


# Honesty

@with_and_without_bpf
def test_every_event_is_shown_or_counted_as_lost(traced, mode):
    with running(traced, "flood-on-request", 20000) as program:
        assert program.stdout.readline()
        with tracing(*mode, "-m", 16, "-S", "-e", "getppid", "-p", program.pid) as tracer:
            tracer.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, tracer.pid, os.WSTOPPED)
            request(program)
            assert program.stdout.readline()
            tracer.send_signal(signal.SIGCONT)
            program.communicate("\n")
            warning = tracer.communicate(timeout=60)[1]
    lost = int(re.search(r"lost (\d+) of \d+ events", warning)[1])
    shown = int(re.search(r"(\d+) events, ", Path("live.txt").read_text())[1])
    assert lost > 15000
    if mode:
        # A few more calls are sampled than are shown, to follow descriptors.
        assert 0 <= lost + shown - 40000 <= 4
    else:
        # A call is one sample, or two if its task was switched out in it.
        assert 0 <= lost + shown // 2 - 20000 <= 1000


def test_the_workloads_status_is_ours():
    assert perch("trace", "-s", "sh", "-c", "exit 42", check=False).returncode == 42
    assert perch("trace", "-s", "sh", "-c", "kill $$", check=False).returncode == 143


@pytest.mark.parametrize("words", [["true"], ["-s", "true"], ["sleep", 600]])
def test_a_failed_write_is_an_error(words):
    result = perch("trace", "-o", "/dev/full", *words, check=False)
    assert result.returncode == 1 and "No space left" in result.stderr


def test_a_run_that_cannot_start_leaves_the_output_alone():
    Path("out").write_text("earlier")
    result = perch("trace", "-o", "out", "no-such-program", check=False)
    assert result.returncode == 1 and "cannot run 'no-such-program'" in result.stderr
    assert os.listdir() == ["out"] and Path("out").read_text() == "earlier"


def test_an_interrupt_still_gives_the_summary():
    with tracing("-s", "sh", "-c", "echo; exec sleep 600") as tracer:
        assert tracer.stdout.readline()
        tracer.send_signal(signal.SIGINT)
        tracer.wait(60)
    [rows] = summaries(Path("live.txt").read_text()).values()
    assert rows["write"][0] == "1"


def test_the_fall_back_is_announced_once():
    Path("libbpf.so.1").write_text("not a library")
    result = perch("trace", "-e", "write", "echo", env={"LD_LIBRARY_PATH": os.getcwd()})
    assert result.stderr.count("tracing without BPF") == 1
    assert re.fullmatch(r"fd: 1<pipe:\[\d+\]>, buf: 0x\w+, count: 1",
                        calls(result.stderr)[0].arguments)


def test_an_ordinary_user_is_told_what_is_needed():
    if os.stat("/sys/kernel/tracing").st_mode & 0o001:
        pytest.skip("tracefs is open to everyone")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        result = run(shutil.copy(PERCH, folder), "trace", "true", cwd=folder, user=NOBODY,
                     group=NOBODY, extra_groups=[], check=False)
    assert result.returncode == 1
    assert "cannot trace system calls" in result.stderr and "Run as root" in result.stderr


def test_nothing_stays_loaded_after_a_kill():
    def is_loaded(program_id):
        return not subprocess.run(["bpftool", "prog", "show", "id", program_id],
                                  capture_output=True).returncode

    with tracing("sleep", 600) as tracer:
        details = "".join(path.read_text() for path in Path(f"/proc/{tracer.pid}/fdinfo").iterdir())
        programs = set(re.findall(r"prog_id:\s+(\d+)", details))
        assert programs and all(map(is_loaded, programs))
        tracer.kill()
        wait_until(lambda: not any(map(is_loaded, programs)))


@pytest.mark.parametrize("words, message", [
    ("--filter-pids 981,22x6,1519", "'22x6' is not a process id"),
    ("--filter-pids 981,-3", "'-3' is not a process id"),
    ("--filter-pids ,", "no process ids"),
    ("-e opnat", "openat"),
    ("-e sched:no_such_thing", "no_such_thing"),
    ("-F sometimes", "not all, maj or min"),
    ("--duration soon", "'soon' is not a number"),
    ("--string-size 5000", "up to 4096"),
    ("--no-syscalls", "nothing to trace"),
    ("-s --max-events 3", "-s shows none"),
    ("-G group", "-G needs -a or -C"),
    ("-i perf.data", "cannot take a command"),
    ("-s record", "only -F and --no-syscalls"),
])
def test_mistakes_are_named(words, message):
    result = perch("trace", *words.split(), "true", check=False)
    assert result.returncode and message in result.stderr
