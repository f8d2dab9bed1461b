# SPDX-License-Identifier: GPL-2.0-or-later
"""Checks what ./measure found with real counters. Use ./run."""
from collections import Counter

import pytest

from tools import perch, perf, stat_rows

LOOP_INSTRUCTIONS = 100_000_004
COUNTERS, EVENTS = 7, 12


@pytest.fixture
def rows(root):
    return lambda name: stat_rows((root / "results" / name).read_text())


@pytest.mark.parametrize("name, events",
                         [("exact", 2), ("group", 2), ("alias", 3), ("repeated", 1)])
def test_a_known_loop_is_counted_exactly(rows, name, events):
    assert [int(row[0]) for row in rows(name)] == [LOOP_INSTRUCTIONS] * events


def test_the_default_set_has_its_figures(rows):
    found = {row[2]: row for row in rows("default")}
    assert found["instructions"][5:] == ["1.00", "insn per cycle"]
    assert found["cycles"][5:] == ["1.000", "GHz"]
    assert found["branches"][0] == "<not supported>"


@pytest.mark.parametrize("name", ["multiplexed", "weak-group"])
def test_multiplexed_counts_are_scaled_up(rows, name):
    counts = [int(row[0]) for row in rows(name)]
    assert counts == pytest.approx([LOOP_INSTRUCTIONS] * EVENTS, rel=0.02)
    assert sum(float(row[4]) for row in rows(name)) == pytest.approx(100 * COUNTERS, rel=0.02)


def test_unscaled_counts_add_up_to_what_the_counters_saw(rows):
    total = sum(int(row[0]) for row in rows("unscaled"))
    assert total == pytest.approx(COUNTERS * LOOP_INSTRUCTIONS, rel=0.02)


def test_a_group_takes_no_more_members_than_there_are_counters(rows):
    assert [row[0] for row in rows("strict-group")] == (
        [str(LOOP_INSTRUCTIONS)] * COUNTERS + ["<not supported>"] * (EVENTS - COUNTERS))


def test_list_shows_what_the_pmu_has(root):
    text = (root / "results" / "list").read_text()
    assert "inst_retired OR armv8_pmuv3/inst_retired/" in text and "cpu-cycles OR cycles" in text
    assert "cache-misses" not in text


@pytest.mark.parametrize("tool", [perch, perf])
@pytest.mark.parametrize("name, events", [("period", ["cycles:u"]),
                                          ("leader", ["cycles", "instructions"])])
def test_a_period_gives_an_exact_number_of_samples(root, tool, name, events):
    lines = tool("script", "-i", root / "results" / f"{name}.data", "-F", "period,event").stdout
    assert Counter(tuple(line.split()) for line in lines.splitlines()) == {
        ("1000000", f"{event}:"): 100 for event in events}


def test_the_default_event_is_the_most_precise_cycles(root):
    assert perch("evlist", "-i", root / "results" / "unasked.data").stdout.startswith("cycles")


def test_the_sampled_registers_unwind_to_main(root):
    stacks = perch("script", "-i", root / "results" / "dwarf.data", "--symfs", root,
                   "-F", "ip,sym").stdout.strip().split("\n\n")
    assert len(stacks) >= 2 and all(" main\n" in stack for stack in stacks)
