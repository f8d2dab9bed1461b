# SPDX-License-Identifier: GPL-2.0-or-later
"""The annotate screen, in a real terminal."""
import os
import re
import shutil
from pathlib import Path

import pytest

from annotations import annotate, sampled_at, sampled_everywhere
from binaries import BASE, map_kernel_code, new_recording, to_offsets
from perfdata import KERNEL
from recording import running
from terminal import perch_in_terminal
from tools import PROGRAMS, compile_program, perch, run


class Subject:
    """targets.c, with 6, 3 and 1 samples on three calls of `caller`, and 2 in `callee`."""

    def __init__(self):
        self.source = Path(shutil.copy(PROGRAMS / "targets.c", ".")).resolve()
        self.binary = compile_program(self.source, Path("targets").resolve())
        found = {each.name: each.texts for each in annotate(sampled_everywhere(self.binary))}
        self.direct, self.library, self.indirect, self.loop = (
            next(address for address, text in reversed(found["caller"].items())
                 if re.search(pattern, text))
            for pattern in ("<callee>", "<puts@plt>", r"call +\*", r"^jne"))
        recording = new_recording()
        other = recording.event("page-faults", config=2)
        recording.mmap2(str(self.binary), BASE, 1 << 32)
        addresses = [self.direct] * 6 + [self.library] * 3 + [self.indirect] + \
            [min(found["callee"])] * 2
        for offset in to_offsets(self.binary, addresses):
            recording.sample(ip=BASE + offset, period=100, time=1)
        recording.sample(other, ip=BASE + to_offsets(self.binary, [self.library])[0], time=2)
        self.recording = recording.save()

    def open(self, *words, command="annotate", **options):
        return perch_in_terminal(command, "-i", self.recording, *words, **options)


@pytest.fixture
def subject():
    return Subject()


def at(address):
    """The status line of an instruction that is selected."""
    return re.compile(rf"^ {address:x} <\+0x", re.M)


def test_it_opens_on_the_hottest_instruction_and_tab_goes_by_heat(subject):
    with subject.open() as terminal:
        screen = terminal.wait_for(at(subject.direct), "targets.c:19")
        assert re.match(r" caller  targets +10 samples, 83.33% of cpu-clock", screen)
        assert re.search(r" 19 .* callee\(\);.*\n +60.00 ━{5} .*→ call   callee\b", screen)
        assert re.search(r"30.00 .*→ call   puts@plt", screen)
        for key, address in (("Tab", subject.library), ("Tab", subject.indirect),
                             ("BTab", subject.library), ("H", subject.direct)):
            terminal.press(key)
            terminal.wait_for(at(address))
        terminal.quit()


def test_enter_follows_and_escape_comes_back(subject):
    with subject.open(height=50) as terminal:
        before = terminal.wait_for(at(subject.direct))
        terminal.press("Enter")
        terminal.wait_for(" callee  targets", "2 samples", "counter++;")
        terminal.press("Escape")
        terminal.wait_until(lambda screen: screen == before)
        terminal.press("Tab", "Tab", "Enter")
        terminal.wait_for("known only at run time")
        terminal.press("H", "/")
        terminal.enter("JE ")
        jump = re.search(r"^ (\w+) <", terminal.wait_for(
            re.compile(r"^ \w+ <\+", re.M), without=at(subject.direct)), re.M)[1]
        [listing] = annotate(subject.recording, "caller")[:1]
        terminal.press("Enter")
        terminal.wait_for(at(int(listing.texts[int(jump, 16)].split()[1], 16)))
        terminal.press("Escape")
        terminal.wait_for(at(int(jump, 16)))
        terminal.press("Escape")
        assert terminal.exit_status() == 0


def test_arrows_join_each_jump_to_its_target(subject):
    with subject.open(height=60) as terminal:
        lines = terminal.wait_for(at(subject.direct)).splitlines()
        jumps = [(row, match) for row, line in enumerate(lines)
                 if (match := re.search(r"[─▸]([↑↓]) j\w+ +(\w+)", line))]
        assert len(jumps) >= 3
        for row, match in jumps:
            [target] = [number for number, line in enumerate(lines) if f" {match[2]}: " in line]
            assert "▸" in lines[target] and (target < row) == (match[1] == "↑")
            between = lines[min(row, target):max(row, target) + 1]
            assert any(all(line[column:column + 1] in set("│╭╰├┼┬┴") for line in between)
                       for column in range(match.start()))
        terminal.press("j")
        terminal.wait_for("↓ j", without="▸")
        terminal.quit()


def test_keys_change_what_is_shown(subject):
    with subject.open() as terminal:
        terminal.wait_for(at(subject.direct))
        for key, wanted, unwanted in [
                ("s", "call   callee", "callee();"), ("t", re.compile(r" 600 ━"), "60.00"),
                ("t", re.compile(r" 6 ━"), "600"), ("t", "60.00", None),
                ("p", "50.00", "local period"), ("b", "global hits", None),
                ("o", re.compile(rf"{subject.direct:x}: .*call   \w+ <callee>"), None),
                ("x", " e8 ", None), ("l", f"{subject.source}:19"[:60], None),
                ("e", "1 sample, 100.00% of page-faults", None), ("e", "10 samples", None),
                (">", " callee  ", None), ("<", " caller  ", None),
                ("h", "follow a jump or a call", None)]:
            terminal.press(key)
            terminal.wait_for(wanted, without=unwanted)
        terminal.press("q", "F")
        terminal.wait_for(re.compile(r"16.67% +targets +callee"))
        terminal.press("q", "L")
        terminal.wait_for(re.compile(r'25.00% +targets.c:21 +puts\("table"\);'))
        terminal.press("Down", "Enter")
        terminal.wait_for(at(subject.library))
        terminal.quit()


def test_inlined_calls_are_listed_or_folded():
    work = compile_program("work.c", Path("work").resolve())
    [listing] = annotate(sampled_everywhere(work), "leaf")
    multiply = next(address for address, text in listing.texts.items() if "imul" in text)
    with perch_in_terminal("annotate", "-i", sampled_at(work, [multiply]), width=140) as terminal:
        terminal.wait_for(re.compile(r"13 .*return \(value .* work.c:13 in helper, inlined at"))
        terminal.press("i")
        terminal.wait_for(re.compile(r"work.c:29  leaf.*spin\(300000\).*work.c:23  spin.*"
                                     r"value = helper\(value\).*work.c:13  helper", re.S))
        terminal.press("q", "I")
        terminal.wait_for("spin(300000);", at(multiply), without="helper")
        terminal.quit()


def test_a_function_without_code_says_why_and_leads_to_the_next(subject):
    recording = new_recording()
    recording.mmap2(str(subject.binary), BASE, 1 << 32)
    map_kernel_code(recording, "[kernel.kallsyms]_text", 0xffffffff81000000, 1 << 20)
    Path("kallsyms").write_text("ffffffff81000000 T _text\nffffffff81000100 T a\n")
    recording.sample(misc=KERNEL, ip=0xffffffff81000000, period=2, time=1)
    recording.sample(ip=BASE + to_offsets(subject.binary, [subject.direct])[0], period=1, time=1)
    subject.recording = recording.save()
    with subject.open("--kallsyms", "kallsyms") as terminal:
        terminal.wait_for("cannot be annotated", "--vmlinux")
        terminal.press("Down", "Enter", "Tab", "s", "s", "i", "L", "P", "n", "I", ">")
        terminal.wait_for(at(subject.direct))
        terminal.quit()
    with subject.open("--kallsyms", "kallsyms", "--skip-missing") as terminal:
        terminal.wait_for(at(subject.direct))
        terminal.quit()


def test_events_stand_side_by_side_and_the_text_can_be_saved(subject):
    with subject.open("--group") as terminal:
        terminal.wait_for(re.compile(r"cpu-clock page-faults"), re.compile(r"30.00 +100.00"))
        terminal.press("P")
        terminal.wait_for("Saved as caller.annotation")
        terminal.quit()
    assert Path("caller.annotation").read_text() == perch(
        "annotate", "--stdio2", "--group", "-i", subject.recording, "caller").stdout


def test_hostile_and_changed_source_on_a_plain_and_shrinking_terminal(subject):
    text = subject.source.read_text()
    subject.source.write_text(text.replace("callee();", "callee(); // \x1b[2J\x1b]0;x\x07"))
    os.utime(subject.source, (2**31, 2**31))
    run("objcopy", "--redefine-sym", "caller=../\x1b[1m", subject.binary)
    os.utime(subject.recording)
    with subject.open(width=200, env={"NO_COLOR": "1", "LC_ALL": "C"}) as terminal:
        screen = terminal.wait_for("is newer than the code", r"// \x1b[2J\x1b]0;x\x07")
        assert screen.startswith(r" ../\x1b[1m  targets") and screen.isascii()
        assert not re.search(r"\x1b\[[\d;]*[34][0-8]\b", terminal.text(with_styles=True))
        terminal.press("P")
        terminal.wait_for(r"Saved as .._\x1b[1m.annotation")
        for size in (20, 5), (3, 2), (100, 20):
            terminal.resize(*size)
            terminal.press("Down", "PgDn", "Right", "Left", "H")
        terminal.wait_for(at(subject.direct), "source modified")
        terminal.quit()


def test_the_browser_annotates_its_selected_row(subject):
    with subject.open("-M", "intel", command="report") as terminal:
        terminal.wait_for("83.33%")
        terminal.press("Down", "a")
        terminal.wait_for(" callee  targets", "QWORD PTR [counter]", "100.00")
        terminal.press("Escape")
        terminal.wait_for("Overhead")
        terminal.quit()


def test_in_top_the_figures_are_live():
    def samples(screen):
        return int((re.match(r" leaf  work +(\d+) samples", screen) or [0, 0])[1])
    work = compile_program("work.c", Path("work").resolve())
    with running(work, "1000000") as process, \
            perch_in_terminal("top", "-d", "1", "-p", process.pid) as terminal:
        terminal.is_live = True
        terminal.wait_for(re.compile(r"[6-9]\d\.\d\d%.* leaf"))
        terminal.press("Home", "a")
        first = samples(terminal.wait_until(samples))
        terminal.wait_until(lambda screen: samples(screen) not in (0, first) and "imul" in screen)
        terminal.press("q")
        terminal.wait_for("Overhead")
        terminal.quit()
