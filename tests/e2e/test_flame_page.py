# SPDX-License-Identifier: GPL-2.0-or-later
"""The flame graph's page, used with the mouse and the keys in headless Chromium."""
import pytest

from flame_page import Page, start_browser
from named_stacks import HOSTILE_NAMES, MS, Stacks, hostile_recording
from tools import perch

TEMPLATE = "std::sort<std::pair<int, long>>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with start_browser(tmp_path_factory.mktemp("chromium")) as started:
        yield started


@pytest.fixture
def show(browser):
    pages = []

    def convert_and_open(recording, *options):
        perch("flame", "-i", recording, *options)
        pages.append(Page(browser, "flame.html"))
        return pages[-1]

    yield convert_and_open
    assert not pages[-1].complaints()


@pytest.fixture
def page(show):
    """One second of parse, with few heavy samples; one of render, on another thread."""
    stacks = Stacks(["main", "parse", "render", "hash", "sleep", TEMPLATE])
    stacks.recording.comm("painter", tid=101)
    stacks.event("offcpu-time", config=10)
    stacks.add(["main", "parse", "hash"], period=40 * MS, count=10, step=100 * MS)
    stacks.add(["main", "parse", "parse", TEMPLATE], period=20 * MS, count=10, step=100 * MS)
    stacks.add(["main", "render"], count=300, at=1000 * MS, step=3 * MS, tid=101)
    stacks.add(["main", "render", "hash"], count=100, at=1010 * MS, step=10 * MS, tid=101)
    stacks.add(["main", "sleep"], period=1000 * MS, at=2000 * MS, event="offcpu-time")
    return show(stacks.save())


def test_hover_and_zoom(page):
    assert page.box(1, 0.1) == ("subject", 60)
    assert page.box(5, 0.5) == (TEMPLATE, 20)
    assert page.box(5, 0.1) is None
    page.click(3, 0.8)
    assert page.text("#zoom") == "Zoom: render"
    assert page.box(3, 0.01) == page.box(3, 0.99) == ("render", 40)
    assert page.box(4, 0.2) == ("hash", 10)
    page.click(0, 0.5)
    assert page.box(3, 0.01) == ("parse", 60)


def test_search_counts_each_stack_once(page):
    plain = page.colour(4, 0.2)
    assert page.search("HASH") == "No match"
    assert page.search("hash") == "Matched 50.00% · 500 ms"
    assert page.colour(4, 0.2) != plain
    assert list(page.shares("Self")) == ["hash"]
    assert page.search("/parse|hash/") == "Matched 70.00% · 700 ms"
    assert page.search("pair<int") == page.search("sort<...>") == "Matched 20.00% · 200 ms"
    assert page.search("/(/") == "Not a regular expression"
    page.press("ESCAPE")
    assert page.colour(4, 0.2) == plain


def test_inverted_and_threads(page):
    page.find("#by-thread").click()
    assert page.box(1, 0.9) == ("main", 100)
    page.find("#inverted").click()
    assert [page.box(1, x) for x in (0.1, 0.6, 0.9)] == [
        ("hash", 50), ("render", 30), (TEMPLATE, 20)]
    assert [page.box(2, x) for x in (0.1, 0.45)] == [("parse", 40), ("render", 10)]
    assert page.box(4, 0.1) is None
    page.choose("#threads", "painter, tid 101 (40.00%)")
    assert [page.box(1, x) for x in (0.1, 0.9)] == [("render", 75), ("hash", 25)]


def test_time_on_and_off_the_cpu(page):
    page.drag_in_strip(0.01, 0.48)
    assert page.text("#range") and page.box(1, 0.99) == ("subject", 100)
    page.find("#range").click()
    page.choose("#measure", "Off-CPU")
    assert page.box(3, 0.5) == ("sleep", 100)
    page.choose("#measure", "Wall")
    assert page.box(3, 0.9) == ("sleep", 50)
    assert page.colour(3, 0.9)[2] > page.colour(3, 0.9)[0]
    assert page.colour(3, 0.3)[2] < page.colour(3, 0.3)[0]
    # A wait counts in every range that it overlaps, though its sample is at its end.
    page.drag_in_strip(0.6, 0.85)
    assert page.shares("Self")["sleep"] == pytest.approx(71.4, abs=2)


def test_table_sorts_and_merges_calls(page):
    assert list(page.shares("Self").items())[:3] == [
        ("hash", 50), ("render", 30), ("std::sort<...>", 20)]
    page.find("th:nth-child(2) button").click()
    assert list(page.shares("Total").items())[:2] == [("main", 100), ("parse", 60)]
    page.find("th.name button").click()
    page.find("th.name button").click()
    assert list(page.shares("Self")) == ["std::sort<...>", "render", "parse", "main", "hash"]
    page.find("tbody tr:last-child").click()
    page.press("i")
    assert page.text("#focus") == "Callers of hash"
    assert [page.box(1, x) for x in (0.7, 0.9)] == [("parse", 40), ("render", 10)]


def test_keys(page):
    page.press("UP", "UP", "UP", "RIGHT")
    assert page.text("#status b") == "render"
    page.press("ENTER", "BACKSPACE")
    assert page.text("#zoom") == "Zoom: main"
    page.press("ESCAPE", "e")
    assert (page.text("#zoom"), page.box(3, 0.5)) == ("", ("sleep", 100))
    page.find("#strip").send_keys(page.keys.RIGHT)
    assert page.text("#range").startswith("0.000 – 0.2")
    light = page.find("body").value_of_css_property("background-color"), page.colour(0, 0.5)
    page.press("ESCAPE", "d")
    assert page.find("body").value_of_css_property("background-color") != light[0]
    assert page.colour(0, 0.5) != light[1]
    page.press("?")
    assert page.find("#help").is_displayed()


def test_the_policy_forbids_the_network(page):
    refused = page.browser.execute_async_script(
        "document.onsecuritypolicyviolation = event => arguments[0](event.effectiveDirective);"
        "fetch('data:,').catch(() => {})")
    assert refused == "connect-src" and page.complaints()
    assert page.run("return performance.getEntriesByType('resource')") == []


def test_names_stay_text(show):
    page = show(hostile_recording(), "--title", "</title><img src=x>", "--no-short-names")
    assert page.browser.title == page.text("h1") == "</title><img src=x>"
    assert [(row["Function"], row["Binary"]) for row in page.table()[:-1]] == [
        (name, "<i>&;.so") for name in HOSTILE_NAMES.values()]
    for index, name in enumerate(HOSTILE_NAMES.values()):
        assert page.box(2, (index + 0.5) / len(HOSTILE_NAMES))[0] == name
    assert page.search("</script>").startswith("Matched 14.29%")
    assert page.run("return document.querySelectorAll('img, i').length") == 0


def test_huge_periods_and_marks(show):
    stacks = Stacks(["main", "vast", "orphan", "tiny"])
    stacks.add(["main", "vast"], period=3 << 60)
    stacks.add(["orphan", None], period=1 << 60)
    stacks.add(["main", "tiny"], period=3)
    page = show(stacks.save())
    assert page.box(2, 0.5) == ("vast", 75)
    assert "outer frames missing" in page.hover(1, 0.9)
    assert "no symbol" in page.hover(3, 0.9)
    assert page.search("tiny") == "Matched 0.00% · 3 ns"


def test_a_deep_stack_can_be_followed_to_its_end(show):
    stacks = Stacks(["main", "again", "bottom"])
    stacks.add(["main", *["again"] * 8000, "bottom"])
    page = show(stacks.save())
    assert page.run("return document.querySelector('.scroller').scrollTop") < -7900 * 18
    page.press("HOME")
    assert page.box(1, 0.5) == ("main", 100)
    page.press("END")
    assert page.text("#status b") == "bottom"
    page.press("i", "END")
    assert page.text("#status b") == "main"


def test_diff(show):
    recordings = []
    for path, counts in (("base.data", (100, 200, 100)), ("new.data", (600, 200, 0))):
        stacks = Stacks(["main", "slower", "same", "gone"], path + ".so")
        for name, count in zip(("slower", "same", "gone"), counts):
            stacks.add(["main", name], count=count)
        recordings.append(stacks.save(path))
    page = show(recordings[1], "--diff", recordings[0])
    assert "+500 ms (+500%)" in page.hover(2, 0.3) and "within noise" in page.hover(2, 0.9)
    assert page.colour(2, 0.3)[0] > page.colour(2, 0.3)[2] and len(set(page.colour(2, 0.9))) == 1
    assert {row["Function"]: row["Self change"] for row in page.table()}["gone"] == "−100 ms gone"
    page.press("b")
    assert page.box(2, 0.6) == ("gone", 25) and page.colour(2, 0.6)[2] > page.colour(2, 0.6)[0]
    page.press("s")
    assert "(−50%)" in page.hover(2, 0.3)
