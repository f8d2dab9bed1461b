# SPDX-License-Identifier: GPL-2.0-or-later
"""Uses a flame graph's page as a person would, in headless Chromium."""
import os
import re
import shutil
from pathlib import Path

import pytest

ROW_HEIGHT = 18


def start_browser(directory):
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs python3-selenium")
    from selenium.webdriver.chrome.service import Service
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = f"""headless disable-gpu disable-quic no-first-run disable-background-networking
        disable-component-update disable-sync window-size=1400,1000 user-data-dir={directory}"""
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class Page:
    """Places in the graph are a row, from 0 at the root, and a fraction of the width."""

    def __init__(self, browser, path):
        from selenium.webdriver import Keys
        from selenium.webdriver.support.wait import WebDriverWait
        self.browser, self.keys = browser, Keys
        browser.get(Path(path).resolve().as_uri())
        WebDriverWait(browser, 120, 0.02).until(lambda _: self.text("#status") != "Loading…")
        assert not self.complaints()

    def complaints(self):
        """Uncaught errors, and whatever the content security policy refused."""
        return [entry["message"] for entry in self.browser.get_log("browser")
                if entry["level"] == "SEVERE"]

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return self.run("const found = document.querySelector(arguments[0]);"
                        "return found.hidden ? '' : found.innerText", selector)

    def actions(self):
        from selenium.webdriver import ActionChains
        return ActionChains(self.browser, duration=0)

    def press(self, *keys):
        """A key is a character, or a name such as ENTER."""
        self.actions().send_keys(*(getattr(self.keys, key, key) for key in keys)).perform()

    def search(self, query):
        self.press("/", "BACKSPACE", query, "ENTER")
        return self.text("#matched")

    def choose(self, menu, start):
        options = self.find(menu).find_elements("css selector", "option")
        next(option for option in options if option.text.startswith(start)).click()

    def locate(self, row, fraction):
        """Relative to the canvas."""
        width, height, hangs = self.run(
            "const scroller = document.querySelector('.scroller');"
            "return [scroller.clientWidth, scroller.clientHeight, scroller.matches('.hangs')]")
        offset = (row + 0.5) * ROW_HEIGHT
        return int(width * fraction), int(offset if hangs else height - offset)

    def move(self, actions, selector, x, y):
        corner = self.find(selector).rect
        actions.w3c_actions.pointer_action.move_to_location(corner["x"] + x, corner["y"] + y)
        return actions

    def click(self, row, fraction):
        self.move(self.actions(), "#graph", *self.locate(row, fraction)).click().perform()

    def hover(self, row, fraction):
        """The tooltip's text."""
        self.move(self.actions(), "#graph", *self.locate(row, fraction)).perform()
        return self.text("#tooltip")

    def box(self, row, fraction):
        """Its name and its share, or None."""
        found = re.match(r"(.*?)\n.*?Total\n([\d.]+)%", self.hover(row, fraction), re.S)
        return found and (found[1], float(found[2]))

    def colour(self, row, fraction):
        """Red, green and blue, from above the text."""
        x, y = self.locate(row, fraction)
        self.browser.execute_async_script("requestAnimationFrame(arguments[0])")
        return self.run("return [...document.querySelector('#graph canvas').getContext('2d')"
                        ".getImageData(...arguments, 1, 1).data]", x, y - 7)[:3]

    def drag_in_strip(self, start, end):
        width = self.find("#strip").rect["width"]
        actions = self.move(self.actions(), "#strip", start * width, 10).click_and_hold()
        self.move(actions, "#strip", end * width, 10).release().perform()

    def table(self):
        """Each row's cells by their headings."""
        headings, *rows = self.run("return [...document.querySelectorAll('tr')]"
                                   ".map(row => [...row.cells].map(cell => cell.textContent))")
        return [dict(zip(headings, row)) for row in rows]

    def shares(self, heading):
        return {row["Function"]: float(row[heading].split("%")[0]) for row in self.table()}
