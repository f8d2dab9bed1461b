# SPDX-License-Identifier: GPL-2.0-or-later
"""Helpers for tests that fill, read and move a build-id cache."""
import os
from pathlib import Path

from binaries import build_id
from tools import compile_program


def move_home(monkeypatch, name):
    """Gives the rest of a test an empty home. Returns where its cache will be."""
    home = Path(name).resolve()
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    return home / ".debug"


def cached(cache, binary, part="elf"):
    digits = build_id(binary).hex()
    return cache / ".build-id" / digits[:2] / digits[2:] / part


def tree(root):
    """Every file with its contents, and every link with its target."""
    return {str(path.relative_to(root)):
            os.readlink(path) if path.is_symlink() else path.read_bytes()
            for path in Path(root).rglob("*") if path.is_symlink() or path.is_file()}


def listed(result):
    """The (id, path) pairs that buildid-list or buildid-cache printed."""
    return [(line[:40].strip(), line[41:]) for line in result.stdout.splitlines()]


def build_work(output="work", *flags):
    return compile_program("work.c", Path(output).resolve(), *flags)


def build_other_work(output="new-work", *flags):
    """The same program with other names."""
    return build_work(output, "-Dleaf=new_leaf", "-Dother_leaf=new_other_leaf", *flags)
