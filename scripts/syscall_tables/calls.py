# SPDX-License-Identifier: GPL-2.0-or-later
"""Works out what follows from a call's types: registers, copies, groups, effect on descriptors."""
from dataclasses import dataclass, replace
from typing import Iterator

from language import Call, TableError
from resolver import Member, Resolver, Scope, Type

# From plan.h. The generated file asserts that they agree.
LIMITS = {"REGISTERS": 6, "MAX_COPIES": 8, "MAX_ITEMS": 32, "MAX_LIMIT": 4096, "MAX_ADDRESS": 128,
          "SOCKETCALLS": 512}

TRAITS = ["file", "net", "process", "memory", "signal", "desc", "never_returns", "execs", "forks",
          "restarts", "sigreturns", "multiplexes"]
EFFECTS = ["creates", "duplicates", "closes", "closes_range", "like_fcntl", "like_ioctl"]
TIMES = {"in": ["at_entry"], "out": ["on_success"], "inout": ["at_entry", "on_success"],
         "updated": ["at_entry", "on_success"], "left": ["on_failure"], "found": ["on_success"]}


@dataclass(frozen=True)
class Copy:
    method: str
    time: str
    pointer: int
    count: int = 0
    unit: int = 0
    limit: int = 0


@dataclass(frozen=True)
class Effect:
    kind: str
    label: str
    # Registers.
    fd: int | None
    flags: int | None
    cloexec_flag: int
    is_always_cloexec: bool


@dataclass(frozen=True)
class Syscall:
    name: str
    number: int
    parameters: Type
    result: Type
    traits: list[str]
    copies: list[Copy]
    fd_registers: list[int]
    effect: Effect | None


def copy_limit(target: Type) -> int:
    if target.kind == "array" and target.target:
        return min(target.target.size * LIMITS["MAX_ITEMS"], LIMITS["MAX_LIMIT"])
    if target.kind == "record":
        return target.size
    return {"bytes": 0, "chars": LIMITS["MAX_LIMIT"]}.get(target.kind, LIMITS["MAX_ADDRESS"])


def block_copy(pointer: Type, register: int, time: str) -> Copy:
    """Of the memory that the pointer itself points to."""
    assert pointer.target
    if pointer.extent == "fixed":
        return Copy("fixed", time, register, 0, pointer.unit, pointer.unit)
    method = "counted" if time == "at_entry" else pointer.extent
    if pointer.extent == "bits":
        method = "fd_set"
    elif (item := pointer.target.target) and item.members and item.members[0].type.kind == "fd":
        method = "pollfds"
    return Copy(method, time, register, pointer.source, pointer.unit, copy_limit(pointer.target))


def pointer_copies(pointer: Type, register: int, time: str) -> Iterator[Copy]:
    match pointer.target:
        case Type(kind="array", target=Type(kind="iovec")):
            yield Copy("iovec", time, register, pointer.source)
            return
        case Type(kind="msghdr"):
            yield Copy("msghdr", time, register)
        case Type(kind="array", target=Type(kind="mmsghdr")):
            yield block_copy(pointer, register, time)
            yield Copy("mmsghdrs", time, register, pointer.source)
        case _:
            yield block_copy(pointer, register, time)
            return
    # A received message's header no longer says how much room there was for the name.
    if time != "at_entry":
        yield block_copy(pointer, register, "at_entry")


def copies(type_: Type | None, register: int) -> Iterator[Copy]:
    match type_:
        case Type(kind="path" | "string"):
            yield Copy("string", "at_entry", register, limit=LIMITS["MAX_LIMIT"])
        case Type(kind="argv"):
            yield Copy("string_array", "at_entry", register)
        case Type(kind="pointer", direction=direction):
            for time in TIMES[direction]:
                yield from pointer_copies(type_, register, time)
        case Type(kind="choice", target=otherwise, constants=cases):
            for alternative in [otherwise, *(case.type for case in cases)]:
                yield from copies(alternative, register)


def plan(parameters: list[Member]) -> list[Copy]:
    """The BPF program makes no choices: it copies enough for the largest alternative."""
    largest: dict[Copy, Copy] = {}
    for parameter in parameters:
        for copy in copies(parameter.type, parameter.offset):
            key = replace(copy, unit=0, limit=0)
            largest[key] = max(largest.get(key, copy), copy, key=lambda copy: copy.unit)
    if len(largest) > LIMITS["MAX_COPIES"]:
        raise TableError("it needs too many copies")
    return list(largest.values())


def fd_registers(parameters: list[Member]) -> list[int]:
    """With those that are descriptors unless they are a constant, or a choice says otherwise."""
    return [parameter.offset for parameter in parameters
            if (parameter.type.target or parameter.type).kind == "fd"]


def effect(call: Call, parameters: list[Member]) -> Effect | None:
    kind = next((name for name in EFFECTS if name in call.attributes), None)
    if not kind:
        return None
    flags, flag = next(((parameter.offset, constant.value) for parameter in parameters
                        for constant in parameter.type.constants
                        if constant.name.endswith("CLOEXEC") and parameter.type.kind == "flags"),
                       (None, 0))
    return Effect(kind, call.attributes[kind], min(fd_registers(parameters), default=None),
                  flags, flag, "cloexec" in call.attributes)


def traits(call: Call, parameters: list[Member]) -> list[str]:
    if unknown := call.attributes.keys() - {*TRAITS, *EFFECTS, "cloexec", "number"}:
        raise TableError(f"there is no attribute '{unknown.pop()}'")
    kinds = {parameter.type.kind for parameter in parameters}
    changes_fds = bool(call.attributes.keys() & EFFECTS)
    implied = {
        "file": "path" in kinds,
        "string": bool(kinds & {"path", "string"}),
        "desc": changes_fds or bool(fd_registers(parameters)),
        "changes_fds": changes_fds,
    }
    return sorted({*(call.attributes.keys() & TRAITS), *filter(implied.get, implied)})


def assign_registers(call: Call, resolver: Resolver) -> dict[str, int]:
    """A 64-bit argument takes two registers of a 32-bit ABI."""
    anywhere = Scope(dict.fromkeys(call.parameters, 0), call.swaps)
    registers, taken = {}, 0
    for name, text in call.parameters.items():
        registers[name] = taken
        taken += 2 if resolver.resolve(text, anywhere).size > resolver.abi.word else 1
    if taken > LIMITS["REGISTERS"]:
        raise TableError("it needs too many registers")
    return registers


def describe(name: str, number: int, call: Call, resolver: Resolver) -> Syscall:
    scope = Scope(assign_registers(call, resolver), call.swaps)
    parameters = [Member(label, resolver.resolve(text, scope), scope.register(label))
                  for label, text in call.parameters.items()]
    result = "fd" if call.attributes.keys() & {"creates", "duplicates"} else call.result
    return Syscall(name, number, Type("record", members=tuple(parameters)),
                   resolver.resolve(result, scope), traits(call, parameters), plan(parameters),
                   fd_registers(parameters), effect(call, parameters))
