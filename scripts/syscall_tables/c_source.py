# SPDX-License-Identifier: GPL-2.0-or-later
"""Writes the tables as C arrays that refer to each other by index, sharing whatever is equal."""
from dataclasses import replace

from calls import LIMITS, Copy, Effect, Syscall
from resolver import Constant, Member, Type


def braces(*values: object) -> str:
    return "{ " + ", ".join(map(str, values)) + " }"


def designated(**members: object) -> str:
    return braces(*(f".{name} = {value}" for name, value in members.items() if value))


class Array:
    def __init__(self, declaration: str):
        self.declaration = declaration
        self.rows: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {}

    def add(self, *rows: str) -> int:
        """The index at which the rows follow each other."""
        if rows not in self.starts:
            self.starts[rows] = len(self.rows)
            self.rows += rows
        return self.starts[rows]

    def __str__(self) -> str:
        return f"const {self.declaration} = {{\n" + "".join(
            f"\t{row},\n" for row in self.rows) + "};\n"


class CSource:
    def __init__(self) -> None:
        self.names = Array("char syscall_names[]")
        self.types = Array("struct syscall_type syscall_types[]")
        self.members = Array("struct syscall_member syscall_members[]")
        self.constants = Array("struct syscall_constant syscall_constants[]")
        self.effects = Array("struct syscall_effect syscall_effects[]")
        self.calls = Array("struct syscall syscall_calls[]")
        self.indexes = Array("u16 syscall_indexes[SYSCALL_ABIS][SYSCALL_NUMBERS]")
        self.exports = Array("struct syscall_exports syscall_exports[SYSCALL_ABIS]")
        # Index 0 stands for nothing.
        self.name("")
        self.type(Type("none"))
        self.effects.add(braces())
        self.calls.add(designated(name='""'))

    def name(self, name: str) -> int:
        return self.names.add(*map(repr, name), "0")

    def constant(self, constant: Constant) -> str:
        return designated(value=hex(constant.value), mask=hex(constant.mask),
                          name=self.name(constant.name), type=self.type(constant.type))

    def member(self, member: Member) -> str:
        return designated(name=self.name(member.name), type=self.type(member.type),
                          offset=member.offset, is_detail=int(member.is_detail),
                          is_output=int(member.is_output))

    def type(self, type_: Type | None) -> int:
        if not type_:
            return 0
        bits = (1 << 8 * type_.size) - 1
        # A negative constant wraps around; one that is too large cannot occur.
        constants = [replace(constant, value=constant.value & bits)
                     for constant in type_.constants if constant.value <= bits]
        if type_.kind == "enum":
            constants.sort(key=lambda constant: constant.value)
        first = (self.constants.add(*map(self.constant, constants)) if constants else
                 self.members.add(*map(self.member, type_.members)))
        return self.types.add(designated(
            kind=f"KIND_{type_.kind.upper()}", direction=f"DIRECTION_{type_.direction.upper()}",
            extent=f"EXTENT_{type_.extent.upper()}", source=type_.source, size=type_.size,
            unit=type_.unit, target=self.type(type_.target), first=first,
            count=len(constants or type_.members)))

    def effect(self, effect: Effect | None) -> int:
        if not effect:
            return 0
        registers = {name: "NO_REGISTER" if register is None else register for name, register in
                     [("fd", effect.fd), ("flags", effect.flags)]}
        return self.effects.add(designated(
            kind=f"EFFECT_{effect.kind.upper()}", label=self.name(effect.label), **registers,
            cloexec_flag=effect.cloexec_flag, is_always_cloexec=int(effect.is_always_cloexec)))

    @staticmethod
    def copy(copy: Copy) -> str:
        return designated(method=f"COPY_{copy.method.upper()}", time=f"COPY_{copy.time.upper()}",
                          pointer=copy.pointer, count=copy.count, unit=copy.unit, limit=copy.limit)

    def plan(self, call: Syscall) -> str:
        return designated(copies=call.copies and braces(*map(self.copy, call.copies)),
                          fd_registers=sum(1 << register for register in call.fd_registers),
                          returns_fd=int(call.result.kind == "fd"))

    def call(self, abi: str, call: Syscall) -> int:
        return self.calls.add(designated(
            name=f'"{call.name}"', number=call.number, abi=abi,
            traits=" | ".join(f"SYSCALL_{trait.upper()}" for trait in call.traits),
            parameters=self.type(call.parameters), result=self.type(call.result),
            effect=self.effect(call.effect),
            plan=self.plan(call)))

    def add_abi(self, name: str, calls: list[Syscall], exports: dict[str, Type]) -> None:
        abi = f"ABI_{name.upper()}"
        self.indexes.add(f"[{abi}] = " + braces(*(f"[{call.number}] = {self.call(abi, call)}"
                                                  for call in calls)))
        self.exports.add(f"[{abi}] = " + designated(**{label: self.type(type_)
                                                       for label, type_ in exports.items()}))

    def __str__(self) -> str:
        checks = [f'_Static_assert(SYSCALL_{name} == {value}, "plan.h and calls.py disagree");'
                  for name, value in LIMITS.items()]
        arrays = [self.names, self.types, self.members, self.constants, self.effects, self.calls,
                  self.indexes, self.exports]
        return "\n".join(["// Written by scripts/syscall_tables/generate.py.",
                          '#include "kernel/syscall/types.h"', *checks, *map(str, arrays)])
