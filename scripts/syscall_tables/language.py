# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads the tables into statements. src/kernel/syscall/tables/README.md has their language."""
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Iterator


class TableError(Exception):
    """A mistake in a table, or a header that the system lacks."""


@dataclass(frozen=True)
class Names:
    """An enum, flags or a mode."""
    kind: str
    words: list[str]
    otherwise: str


@dataclass(frozen=True)
class Field:
    label: str
    name: str
    type: str
    is_detail: bool


@dataclass(frozen=True)
class Struct:
    tag: str
    fields: list[Field]


@dataclass(frozen=True)
class Choice:
    selector: str
    cases: list[tuple[list[str], str]]
    otherwise: str


@dataclass(frozen=True)
class Call:
    parameters: dict[str, str]
    result: str
    attributes: dict[str, str]
    # Types to use in place of others.
    swaps: dict[str, str] = field(default_factory=dict)


@dataclass
class Tables:
    includes: list[str] = field(default_factory=list)
    libc_includes: list[str] = field(default_factory=list)
    exports: list[str] = field(default_factory=list)
    types: dict[str, str | Names | Struct | Choice] = field(default_factory=dict)
    # By name, or by "name@abi".
    calls: dict[str, Call] = field(default_factory=dict)


UNKNOWN_CALL = Call({f"arg{n}": "ptr" for n in range(6)}, "long", {})


def statements(path: Path) -> Iterator[tuple[int, str]]:
    """Each statement on one line, with the number of its first."""
    text = re.sub(r"#.*", "", path.read_text())
    for match in re.finditer(r"^\S.*(\n[ \t].*)*", text, re.MULTILINE):
        yield text.count("\n", 0, match.start()) + 1, " ".join(match[0].split())


def pairs(text: str, separator: str) -> list[tuple[str, str]]:
    """Splits "a: b, c: d"."""
    parts = [item.rpartition(separator) for item in text.split(",") if item.strip()]
    if not all(found for _, found, _ in parts):
        raise TableError(f"each item needs a '{separator}'")
    return [(left.strip(), right.strip()) for left, _, right in parts]


def parse_fields(text: str, is_detail: bool) -> list[Field]:
    return [Field(names.split("=")[0], names.split("=")[-1], type_, is_detail)
            for names, type_ in pairs(text, ":")]


def parse_type(text: str) -> tuple[str, str | Names | Struct | Choice] | None:
    if match := re.fullmatch(r"type (\w+) = (.+)", text):
        return match[1], match[2]
    if match := re.fullmatch(r"(enum|flags|mode) (\w+) =(.*?)(?: else (\w+))?", text):
        return match[2], Names(match[1], match[3].split(), match[4] or "int")
    if match := re.fullmatch(r"struct (\w+)(?:\((\w+)\))? = ([^;]+);?(.*)", text):
        fields = parse_fields(match[3], False) + parse_fields(match[4], True)
        return match[1], Struct(match[2] or match[1], fields)
    if match := re.fullmatch(r"choice (\w+)(?: by (\w+))? = (.+), else (.+)", text):
        cases = [(words.split(), type_) for words, type_ in pairs(match[3], "->")]
        return match[1], Choice(match[2], cases, match[4])
    return None


def parse_call(text: str, groups: list[str], known: dict[str, Call]) -> tuple[list[str], Call]:
    head, _, tail = text.partition(";")
    attributes = {name: value for name, _, value in
                  (word.partition("=") for word in groups + tail.split())}
    if match := re.fullmatch(r"([\w@ ]+)\((.*)\)(?: -> (\w+))?", head):
        return match[1].split(), Call(dict(pairs(match[2], ":")), match[3] or "long", attributes)
    if (match := re.fullmatch(r"([\w@ ]+) = (\w+)(?: with (.+))?", head)) and match[2] in known:
        return match[1].split(), replace(known[match[2]], swaps=dict(pairs(match[3] or "", ":")))
    if match := re.fullmatch(r"unimplemented (.+)", head):
        return match[1].split(), UNKNOWN_CALL
    raise TableError("not a type, a call, or a copy of an earlier call")


def add_statement(tables: Tables, groups: list[str], text: str) -> None:
    lists = {"include": tables.includes, "libc": tables.libc_includes, "export": tables.exports,
             "group": groups}
    keyword, *words = text.split()
    if keyword in lists:
        lists[keyword] += words
    elif definition := parse_type(text):
        if definition[0] in tables.types:
            raise TableError(f"the type {definition[0]} is defined twice")
        tables.types.update([definition])
    else:
        names, call = parse_call(text, groups, tables.calls)
        if repeated := tables.calls.keys() & names:
            raise TableError(f"the call {repeated.pop()} is defined twice")
        tables.calls.update(dict.fromkeys(names, call))


def read_tables(paths: list[Path]) -> Tables:
    tables = Tables()
    for path in paths:
        groups: list[str] = []
        for line, text in statements(path):
            try:
                add_statement(tables, groups, text)
            except TableError as error:
                raise TableError(f"{path}:{line}: {error}") from None
    return tables
