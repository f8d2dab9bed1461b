"""Runs perch trace, and reads its lines and summaries, which have the form of perf's."""
import json
import re
from pathlib import Path
from typing import NamedTuple, Optional

from tools import perch

LINE = re.compile(r" *(?P<time>\?|[\d.]+) \( *(?:(?P<duration>[\d.]+) ms)? *\): "
                  r"(?:(?P<comm>.*?)/(?P<tid>\d+) )?(?P<continued> \.\.\. \[continued\]: )?"
                  r"(?P<name>\w+)\((?P<arguments>.*)\) +(?:= +(?P<result>.*)|\.\.\.)")


class Call(NamedTuple):
    time: str
    duration: Optional[str]
    comm: Optional[str]
    tid: Optional[str]
    continued: Optional[str]
    name: str
    arguments: str
    # None in the line of a call that is interrupted.
    result: Optional[str]


def trace(*words, **options):
    """The text of a trace that has nothing to warn of."""
    output = Path("trace.txt").resolve()
    result = perch("trace", "-o", output, *words, **options)
    assert "perch:" not in result.stderr, result.stderr
    return output.read_text()


def objects(*words, **options):
    return [json.loads(line) for line in trace("--json", *words, **options).splitlines()]


def calls(text):
    matches = (LINE.fullmatch(line) for line in text.splitlines())
    return [Call(**match.groupdict()) for match in matches if match]


def finished(text):
    """The calls that have a result, each with the arguments of its first line."""
    begun, whole = {}, []
    for call in calls(text):
        if call.result is None:
            begun[call.tid] = call
        elif call.continued and call.tid in begun:
            whole.append(call._replace(arguments=begun.pop(call.tid).arguments))
        else:
            whole.append(call)
    return whole


def summaries(text):
    """From (comm, tid) to a dictionary from each call's name to its figures, as printed."""
    threads = {}
    for line in text.partition("Summary of events:")[2].splitlines():
        if thread := re.match(r" (.*) \((\d+)\), \d+ events", line):
            rows = threads[thread.groups()] = {}
        elif re.fullmatch(r"   \w+( +[\d.]+){7}%", line):
            rows[line.split()[0]] = line.split()[1:]
    return threads
