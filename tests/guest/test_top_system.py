"""top on whole CPUs."""
import os
import re
from pathlib import Path

import pytest

from recording import running
from top import churning, top

SLOWLY = ["-F", 250]


@pytest.fixture
def churn(work):
    with churning(work.with_name("churn")) as process:
        yield process


def test_with_no_target_it_watches_every_cpu_and_idle_is_swapper(work):
    with running(work, 600_000, preexec_fn=lambda: os.sched_setaffinity(0, {1})), \
            top(*SLOWLY, "-s", "comm,dso,sym", "-E", 100, delay=0.3) as watcher:
        page = watcher.wait_for(lambda page: page.share("swapper") and page.share("] leaf"))
    assert page.status.endswith(f"(all, {os.cpu_count()} CPUs)\n")
    assert any(re.search(r"swapper +\[kernel\.kallsyms\] +\[k\] [a-z_]", row) for row in page.rows)
    assert not any(re.search(r" :\d+ ", row) for row in page.rows)


def test_the_idle_task_by_its_id():
    with top("-a", *SLOWLY, "-s", "pid", delay=0.3) as watcher:
        watcher.wait_for(lambda page: page.share(" 0:swapper"))


def test_tasks_that_start_or_rename_themselves_have_their_names(churn, work):
    with top("-a", *SLOWLY, "-K", "-s", "comm,sym", "-E", 100, delay=0.3) as watcher:
        for command in "spin renamed", "thread helper", f"run {work}":
            churn.do(command)
        wanted = r"renamed +\[\.\] in_main_thread", r"helper +\[\.\] in_new", r"work +\[\.\] leaf"
        page = watcher.wait_for(lambda page: all(re.search(each, "\n".join(page.rows))
                                                 for each in wanted))
    assert not page.share("[k]")


def test_one_cpu_leaves_out_the_other(work):
    with running(work, 600_000, preexec_fn=lambda: os.sched_setaffinity(0, {1})), \
            top("-C", 1, *SLOWLY, "-s", "cpu,sym", delay=0.3) as watcher:
        page = watcher.wait_for(lambda page: page.share("] leaf"))
    assert "(all, CPU: 1)" in page.status and all(" 001 " in row for row in page.rows)


def test_stacks_are_unwound_for_a_program_in_another_mount_namespace(work):
    Path("inside").mkdir()
    script = f"mount -t tmpfs none inside && cp {work} inside/hidden && exec inside/hidden 600000"
    words = ["-a", "-F", 100, "--call-graph", "unwind", "--comms", "hidden"]
    with top(*words, delay=0.3) as watcher, running("unshare", "-m", "sh", "-c", script):
        watcher.wait_for(lambda page: page.share("] _start") and page.share("] leaf"))


def test_tracepoints_are_sorted_by_what_they_say():
    with top("-a", "-e", "sched:sched_switch", delay=0.3) as watcher:
        watcher.wait_for(lambda page: page.share("next_comm=swapper"))
