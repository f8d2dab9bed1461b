"""Reads the browser's screens."""
import re

from terminal import perch_in_terminal

ROW = re.compile(r"^[▸▾+\- ] +\d.*", re.MULTILINE)


def browse(recording, *options, **terminal):
    """Returns the terminal once the table is there."""
    opened = perch_in_terminal("report", "-i", recording, *options, **terminal)
    try:
        opened.wait_for("? help")
    except BaseException:
        opened.__exit__()
        raise
    return opened


def words(line):
    return [word for word in line.split() if word.strip("▸▾━╸")]


def rows_on(screen):
    """The words of each row of a table, without its mark and its bar."""
    return [words(line[1:]) for line in ROW.findall(screen) if " sample" not in line]


def about_selection(screen):
    return screen.splitlines()[-2].split()


def wait_for_selection(terminal, name):
    return terminal.wait_until(lambda screen: about_selection(screen)[:1] == [name], name)


def search(terminal, text):
    terminal.enter("/" + text)
    return terminal.wait_for(f"/{text}", "? help")
