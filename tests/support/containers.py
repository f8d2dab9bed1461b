# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs commands in namespaces of their own, and watches what a recorder has open."""
import contextlib
import os
from pathlib import Path

import pytest

from recording import wait_until
from tools import run


def contained(script, directory):
    """The words that run a script as pid 1, with a tmpfs that only it sees on `directory`."""
    words = ["unshare", "--mount", "--pid", "--fork", "sh", "-c"]
    if run(*words, "true", check=False).returncode:
        pytest.skip("cannot make namespaces")
    return [*words, f"mount -t tmpfs none {directory} && {script}"]


def open_files(pid):
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            yield os.readlink(link)


def wait_until_open(recorder, ending):
    wait_until(lambda: any(path.endswith(ending) for path in open_files(recorder.pid)))


def release(process):
    """Lets a workload go on that waits for a line, and gives the recorder's messages."""
    messages = process.communicate("\n", timeout=120)[1]
    assert process.returncode == 0, messages
    return messages
