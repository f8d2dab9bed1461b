"""Runs a command in a real terminal, tmux, to press keys and look at the screen."""
import os
import re
import shlex
import shutil
import tempfile
import time
from pathlib import Path

from tools import PERCH, run

PATIENCE = 120
PROMPT = "ready$"


class Terminal:
    """An interactive shell that has been given `words` to run. Use it in a `with`."""

    # Set this for a screen that never stands still.
    is_live = False

    def __init__(self, *words, width=120, height=30, env=None):
        # A socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="perch-tmux"))
        # Standard error is held back while a screen is open, and a sanitizer would not release it.
        logs = {f"{tool}_OPTIONS": f"{os.environ.get(f'{tool}_OPTIONS', '')}:"
                f"log_path={self.folder}/sanitizer" for tool in ("ASAN", "UBSAN", "TSAN")}
        variables = {"TERM": "tmux-256color", "PS1": PROMPT + " ", "HISTFILE": "", **logs,
                     **(env or {})}
        (self.folder / "conf").write_text("set -g status off\nset -g escape-time 0\n")
        self.tmux("-f", self.folder / "conf", "new-session", "-d", "-x", width, "-y", height, "-c",
                  Path.cwd(), "env", "-u", "NO_COLOR", "-u", "TMUX",
                  *(f"{name}={value}" for name, value in variables.items()),
                  "bash", "--norc", "--noediting")
        self.wait_for(PROMPT)
        if words:
            self.enter(shlex.join(map(str, words)))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.tmux("kill-server")
        reports = [log.read_text() for log in self.folder.glob("sanitizer*")]
        shutil.rmtree(self.folder)
        assert not reports, reports[0]

    def tmux(self, *words):
        return run("tmux", "-u", "-S", self.folder / "socket", *words).stdout

    def press(self, *keys):
        """Keys by tmux's names: "a", "Enter", "Escape", "Down", "BTab", "C-z"."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text + "\\" * text.endswith(";"))

    def enter(self, text):
        self.type(text)
        self.press("Enter")

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def text(self, with_styles=False):
        return self.tmux("capture-pane", "-p", *["-e", "-N"] * with_styles)

    def state(self, name):
        """One of tmux's format variables, such as "alternate_on"."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def wait_until(self, condition, what=""):
        """Returns the screen once it meets the condition, and is not half drawn."""
        deadline, before = time.monotonic() + PATIENCE, None
        while not (condition(screen := self.text()) and (screen == before or self.is_live)):
            assert time.monotonic() < deadline, f"waited in vain for {what}:\n{screen}"
            before = screen
            time.sleep(0.01)
        return screen

    def wait_for(self, *wanted, without=None):
        """Each is a piece of text or a compiled pattern."""
        def has(screen, item):
            return item.search(screen) if isinstance(item, re.Pattern) else item in screen
        return self.wait_until(lambda screen: all(has(screen, item) for item in wanted)
                               and not (without and has(screen, without)), (wanted, without))

    def wait_for_shell(self):
        return self.wait_until(lambda screen: screen.rstrip().endswith(PROMPT), "the shell")

    def exit_status(self):
        """Waits for the command to end."""
        self.wait_for_shell()
        self.enter("echo status=$?")
        screen = self.wait_for(re.compile(rf"status=\d+\n{re.escape(PROMPT)}\s*\Z"))
        return int(re.findall(r"status=(\d+)", screen)[-1])

    def quit(self):
        self.press("q")
        assert self.exit_status() == 0


def perch_in_terminal(*words, **options):
    return Terminal(PERCH, *words, **options)
