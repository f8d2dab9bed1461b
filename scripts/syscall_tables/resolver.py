# SPDX-License-Identifier: GPL-2.0-or-later
"""Turns the tables' type expressions into the types of kernel/syscall/types.h, for one ABI."""
import re
from dataclasses import dataclass, field, replace

from facts import Facts, Item, place_of, size_of
from headers import Abi
from language import Choice, Names, Struct, TableError, Tables

ALL_BITS = (1 << 64) - 1


@dataclass(frozen=True)
class Constant:
    name: str
    value: int
    mask: int
    type: "Type | None" = None


@dataclass(frozen=True)
class Member:
    name: str
    type: "Type"
    offset: int
    is_detail: bool = False
    is_output: bool = False


@dataclass(frozen=True)
class Type:
    kind: str
    size: int = 0
    target: "Type | None" = None
    members: tuple[Member, ...] = ()
    constants: tuple[Constant, ...] = ()
    direction: str = "in"
    extent: str = "fixed"
    source: int = 0
    unit: int = 0

    def resized(self, size: int) -> "Type":
        is_enum = self.kind == "enum"
        return replace(self, size=size,
                       target=self.target.resized(size) if is_enum and self.target else self.target)


@dataclass(frozen=True)
class Scope:
    """What a type may refer to in the call that uses it."""
    registers: dict[str, int] = field(default_factory=dict)
    swaps: dict[str, str] = field(default_factory=dict)

    def register(self, name: str) -> int:
        if name not in self.registers:
            raise TableError(f"there is no argument {name}")
        return self.registers[name]


def builtin_types(word: int) -> dict[str, Type]:
    types = {name: Type(name) for name in
             ["none", "bytes", "chars", "ip_address", "socket_path", "sockaddr", "numbers",
              "fd_set"]}
    types.update({name: Type(name, 4) for name in ["fd", "pid", "id", "hex", "wait_status"]})
    types.update(int=Type("signed", 4), long=Type("signed", word), s64=Type("signed", 8),
                 uint=Type("unsigned", 4), ulong=Type("unsigned", word), u64=Type("unsigned", 8),
                 id16=Type("id", 2), port=Type("port", 2), ptr=Type("hex", word),
                 path=Type("path", word), string=Type("string", word), argv=Type("argv", word),
                 iovec=Type("iovec", 2 * word), msghdr=Type("msghdr", 7 * word),
                 mmsghdr=Type("mmsghdr", 8 * word), sigset=Type("sigset", 8),
                 sigset32=Type("sigset", 4))
    return types


class Resolver:
    def __init__(self, tables: Tables, abi: Abi, facts: Facts):
        self.tables = tables
        self.abi = abi
        self.facts = facts
        self.builtins = builtin_types(abi.word)
        self.name_lists: dict[str, Type] = {}
        # The names that the tables spell out, and whether this ABI has each.
        self.spelled: dict[str, bool] = {}

    def resolve(self, text: str, scope: Scope) -> Type:
        if match := re.fullmatch(r"(in|out|inout|updated|left|found) (\w+)(?:([\[{])(.+)[]}])?",
                                 text):
            return self.pointer(match[1], self.resolve(match[2], scope), match[3], match[4], scope)
        if match := re.fullmatch(r"(\w+)\[\]", text):
            return Type("array", target=self.resolve(match[1], scope))
        if match := re.fullmatch(r"wide (\w+)", text):
            return self.resolve(match[1], scope).resized(8)
        name = scope.swaps.get(text, text)
        match self.tables.types.get(name):
            case str(alias):
                return self.resolve(alias, scope)
            case Names() as names:
                if name not in self.name_lists:
                    self.name_lists[name] = self.names(names)
                return self.name_lists[name]
            case Struct() as struct:
                return self.record(struct, scope)
            case Choice() as choice:
                return self.choice(choice, scope)
        if name not in self.builtins:
            raise TableError(f"there is no type '{name}'")
        return self.builtins[name]

    def pointer(self, direction: str, target: Type, bracket: str | None, count: str,
                scope: Scope) -> Type:
        unit, extent, source = 1 if bracket == "{" else target.size, "fixed", 0
        if bracket and count.isdigit():
            unit *= int(count)
        elif bracket:
            extents = {"result<=": "returned", "*": "measured", "bits ": "bits", "": "counted"}
            prefix, extent = next(item for item in extents.items() if count.startswith(item[0]))
            source = scope.register(count.removeprefix(prefix))
        if not unit:
            raise TableError(f"a pointer to {target.kind} needs a length")
        return Type("pointer", self.abi.word,
                    Type("array", target=target) if bracket == "[" else target,
                    direction=direction, extent=extent, source=source, unit=unit)

    def constant(self, item: Item, is_flag: bool) -> Constant | None:
        values = self.facts.values
        is_known = item.value in values and (not item.mask or item.mask in values)
        if not item.is_from_glob:
            self.spelled[item.value] = is_known
        if not is_known:
            return None
        value = values[item.value]
        if item.mask:
            return Constant(item.label, value, values[item.mask] & ALL_BITS)
        if not is_flag:
            return Constant(item.label, value, ALL_BITS)
        # C's 1 << 31 is negative.
        value &= 0xffffffff if value < 0 else ALL_BITS
        if item.is_from_glob and value.bit_count() != 1:
            return None
        return Constant(item.label, value, value or ALL_BITS)

    def names(self, names: Names) -> Type:
        spelled: dict[tuple[int, int], Constant] = {}
        globbed: dict[tuple[int, int], Constant] = {}
        for item in self.facts.items(names.words):
            if constant := self.constant(item, names.kind != "enum"):
                (globbed if item.is_from_glob else spelled).setdefault(
                    (constant.value, constant.mask), constant)
        constants = [*spelled.values(), *(globbed[key] for key in sorted(globbed - spelled.keys()))]
        otherwise = self.resolve(names.otherwise, Scope())
        return Type(names.kind, otherwise.size, otherwise if names.kind == "enum" else None,
                    constants=tuple(constants))

    def record(self, struct: Struct, scope: Scope) -> Type:
        if size_of(struct) not in self.facts.values:
            raise TableError(f"the headers lack struct {struct.tag}")
        members = []
        for field_ in struct.fields:
            offset, size = map(self.facts.values.get, place_of(struct, field_))
            self.spelled[f"{struct.tag}.{field_.name}"] = size is not None
            if offset is not None and size is not None:
                type_ = self.resolve(field_.type.removeprefix("filled "), scope).resized(size)
                members.append(Member(field_.label, type_, offset, field_.is_detail,
                                      field_.type.startswith("filled ")))
        return Type("record", self.facts.values[size_of(struct)], members=tuple(members))

    def choice(self, choice: Choice, scope: Scope) -> Type:
        cases = []
        # A prefix or a mask lasts into the later cases.
        settings: list[str] = []
        for words, text in choice.cases:
            constants = [self.constant(item, False) for item in self.facts.items(settings + words)]
            cases += [replace(constant, name="", type=self.resolve(text, scope))
                      for constant in constants if constant]
            settings += [word for word in words if word.endswith(":") or word.startswith("/")]
        return Type("choice", 4, self.resolve(choice.otherwise, scope), constants=tuple(cases),
                    source=scope.register(choice.selector) if choice.selector else 0)
