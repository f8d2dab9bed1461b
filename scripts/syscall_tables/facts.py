# SPDX-License-Identifier: GPL-2.0-or-later
"""The numbers behind the tables' names, for one ABI: of calls, of constants, of struct layouts."""
import fnmatch
from dataclasses import dataclass
from typing import Iterator

from headers import Headers
from language import Choice, Field, Names, Struct, Tables

NOT_CALLS = {"__NR_syscalls", "__NR_arch_specific_syscall"}


@dataclass(frozen=True)
class Item:
    """One constant of a list of words. Its value and its mask are C expressions."""
    label: str
    value: str
    mask: str
    is_from_glob: bool


def size_of(struct: Struct) -> str:
    return f"sizeof(struct {struct.tag})"


def place_of(struct: Struct, field: Field) -> tuple[str, str]:
    return (f"__builtin_offsetof(struct {struct.tag}, {field.name})",
            f"sizeof(((struct {struct.tag} *)0)->{field.name})")


class Facts:
    """What the kernel's headers lack, such as AF_INET, is the same in every ABI and is libc's."""

    def __init__(self, tables: Tables, kernel: Headers, libc: Headers):
        self.sources = [kernel, libc]
        self.call_macros = [name for name in self.matching("__NR_*") if name not in NOT_CALLS]
        asked = set(self.call_macros)
        for definition in tables.types.values():
            asked.update(self.expressions(definition))
        self.values: dict[str, int] = {}
        for source in self.sources:
            self.values.update(source.evaluate(asked - self.values.keys() - {""}))

    def matching(self, glob: str) -> list[str]:
        """The names that match "NAME" or "NAME=BODY"."""
        name_glob, _, body_glob = glob.partition("=")
        for source in self.sources:
            if names := [name for name in fnmatch.filter(source.names, name_glob)
                         if fnmatch.fnmatchcase(source.names[name], body_glob or "*")]:
                return names
        return []

    def items(self, words: list[str]) -> list[Item]:
        items: list[Item] = []
        prefix = mask = ""
        for word in words:
            label, _, value = word.partition("=")
            if word.endswith(":"):
                prefix = word[:-1]
            elif word.startswith("/"):
                mask = word[1:]
            elif word.startswith("-"):
                items = [item for item in items if not fnmatch.fnmatchcase(item.label, word[1:])]
            elif "*" in label:
                items += [Item(name.removeprefix(prefix), name, mask, True)
                          for name in self.matching(prefix + word)]
            else:
                items.append(Item(label, value or prefix + label, mask, False))
        return items

    def expressions(self, definition: object) -> Iterator[str]:
        if isinstance(definition, Struct):
            yield size_of(definition)
            for field in definition.fields:
                yield from place_of(definition, field)
        elif isinstance(definition, Names):
            yield from self.item_expressions(definition.words)
        elif isinstance(definition, Choice):
            yield from self.item_expressions([word for words, _ in definition.cases
                                              for word in words])

    def item_expressions(self, words: list[str]) -> list[str]:
        return [text for item in self.items(words) for text in (item.value, item.mask)]

    def call_numbers(self) -> dict[int, str]:
        return {self.values[name]: name.removeprefix("__NR_") for name in self.call_macros}
