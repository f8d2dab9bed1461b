# SPDX-License-Identifier: GPL-2.0-or-later
"""Real node and real Java, named after they have exited and their files are deleted."""
import re
import shutil
from pathlib import Path

import pytest

from binaries import needs, stacks_in
from containers import contained, release
from recording import record, running
from tools import PERCH, PROGRAMS, perch, perf, perf_record, run

AGENT = PERCH.parent / "jvmti" / "libperch-jvmti.so"
SAMPLING = ["-e", "cpu-clock:u", "-F", "500"]
SCRIPT = PROGRAMS / "hot.js"
ROOTS = {"_start", "__libc_start_call_main", "start_thread", "clone3", "__clone3", "node::Start"}


def rows(key, data="out.data", *options, tool=perch):
    text = tool("report", "-i", data, "--stdio", "-g", "none", "--no-children", "-s", key,
                *options).stdout
    return [row.strip() for row in re.findall(r"^ +[\d.]+% +(?:\[\.\] )?(.*)$", text, re.M)]


def delete_files():
    pid = perch("script", "-i", "out.data", "-F", "pid").stdout.split()[0]
    for path in Path(f"/tmp/perf-{pid}.map"), Path(f"jit-{pid}.dump"):
        path.unlink(missing_ok=True)


def check_top_and_stacks(name, caller):
    top = rows("sym")[0]
    assert re.fullmatch(name, top)
    stacks = [stack for stack in stacks_in("out.data", "--no-inline") if stack[0] == top]
    # A sample in a prologue has no frame of its own yet.
    whole = [stack for stack in stacks if ROOTS & set(stack) and caller in stack]
    assert len(whole) > 0.95 * len(stacks)


@needs("node")
@pytest.mark.parametrize("stacks, flag", [
    ("fp", "--perf-prof"), ("unwind", "--perf-prof"), ("unwind", "--perf-basic-prof")])
def test_a_hot_javascript_function(stacks, flag):
    record(*SAMPLING, "--call-graph", stacks, "node", flag, SCRIPT, "400")
    delete_files()
    check_top_and_stacks(r"\w+:\*(hotLeaf|outerLoop) .*hot.js.*", "Builtins_JSEntry")
    if flag == "--perf-prof":
        assert rows("srcline", "out.data", "-S", rows("sym")[0])[0] in ("hot.js:4", "hot.js:5")


@needs("node")
def test_node_recorded_by_perf():
    perf_record("out.data", *SAMPLING, "node", "--perf-prof", SCRIPT, "300")
    assert "hot.js" in rows("sym")[0]


@needs("node")
def test_node_in_its_own_pid_and_mount_namespaces():
    script = "node --perf-basic-prof - 300 <&3 && read line"
    with running(PERCH, "record", "-o", "out.data", *SAMPLING, "sh", "-c", f'"$@" 3<{SCRIPT}', "-",
                 *contained(f"cd /tmp && {script}", "/tmp")) as recorder:
        release(recorder)
    assert re.match(r"\w+:\*(hotLeaf|outerLoop)", rows("sym")[0])


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    if not shutil.which("javac") or not AGENT.exists():
        pytest.skip("needs a JDK, and the agent that is built with one")
    classes = tmp_path_factory.mktemp("classes")
    run("javac", "-J-XX:TieredStopAtLevel=1", "-d", classes, PROGRAMS / "Hot.java")
    return ["java", "-XX:+PreserveFramePointer", "-XX:+UseSerialGC", "-cp", classes]


HOT_METHOD = "long Hot.hotLeaf(int)"


@pytest.mark.parametrize("stacks", ["fp", "unwind"])
def test_a_hot_java_method(java, stacks):
    record(*SAMPLING, "--call-graph", stacks, *java, f"-agentpath:{AGENT}=.", "Hot", "300")
    delete_files()
    check_top_and_stacks(re.escape(HOT_METHOD), "call_stub")
    assert rows("srcline", "out.data", "-S", HOT_METHOD)[0] == "Hot.java:8"
    assert any("Interpreter" in stack for stack in stacks_in("out.data"))
    assert rows("sym", "out.data", "--no-demangle")[0] == "LHot;hotLeaf(I)J"
    perch("inject", "--jit", "-i", "out.data", "-o", "jitted.data")
    assert rows("sym", "jitted.data", tool=perf)[0] == HOT_METHOD


def test_perf_reads_what_the_agent_writes(java):
    perf_record("out.data", *SAMPLING, "-k", "mono", *java, f"-agentpath:{AGENT}=.", "Hot", "200")
    perf("inject", "--jit", "-i", "out.data", "-o", "jitted.data")
    assert "Hot.hotLeaf(int)" in rows("sym", "jitted.data", tool=perf)[0]


@needs("jcmd")
def test_the_agent_can_be_loaded_into_a_running_jvm(java):
    with running(*java, "Hot", "0") as jvm:
        jvm.stdout.readline()
        run("jcmd", "-J-XX:TieredStopAtLevel=1", jvm.pid, "JVMTI.agent_load", AGENT, Path.cwd())
        with running(PERCH, "record", "-o", "out.data", *SAMPLING, "--max-size", "12K", "-p",
                     jvm.pid) as recorder:
            recorder.wait()
        release(jvm)
    delete_files()
    assert "Hot." in rows("sym")[0]


def test_the_agent_says_why_it_cannot_start(java):
    result = run(*java, f"-agentpath:{AGENT}=absent", "Hot", "1", check=False)
    assert result.returncode and "absent/jit-" in result.stderr
