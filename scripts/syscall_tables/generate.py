# SPDX-License-Identifier: GPL-2.0-or-later
"""generate.py OUTPUT TABLE...: compiles the system-call tables against the system's headers."""
import sys
from pathlib import Path

from c_source import CSource
from calls import LIMITS, Syscall, describe
from facts import Facts
from headers import ABIS, Headers
from language import UNKNOWN_CALL, TableError, read_tables
from resolver import Resolver, Scope


def note(what: str, names: set[str]) -> None:
    """Headers that are older or newer than the tables cost some names, and are no error."""
    if names:
        print(f"note: {what}: {' '.join(sorted(names))}", file=sys.stderr)


def describe_all(resolver: Resolver) -> list[Syscall]:
    rows, abi = resolver.tables.calls, resolver.abi.name
    own = {key: row for key, row in rows.items() if "@" not in key}
    own.update({key.removesuffix(f"@{abi}"): row for key, row in rows.items()
                if key.endswith(f"@{abi}")})
    numbers = {int(row.attributes["number"]): name for name, row in own.items()
               if "number" in row.attributes} | resolver.facts.call_numbers()
    if "socketcall" in numbers.values():
        numbers |= {LIMITS["SOCKETCALLS"] + constant.value: constant.name.lower()
                    for constant in resolver.resolve("socket_call", Scope()).constants}
    note(f"no table has these calls of {abi}", set(numbers.values()) - own.keys())
    calls = []
    for number, name in sorted(numbers.items()):
        try:
            calls.append(describe(name, number, own.get(name, UNKNOWN_CALL), resolver))
        except TableError as error:
            raise TableError(f"{name} of {abi}: {error}") from None
    return calls


def generate(paths: list[Path]) -> str:
    tables = read_tables(paths)
    libc = Headers(["-D_GNU_SOURCE"], tables.libc_includes)
    source = CSource()
    spelled: list[tuple[str, bool]] = []
    for abi in ABIS:
        kernel = Headers([*abi.clang_flags(), f"-I{paths[0].parent}"], tables.includes)
        resolver = Resolver(tables, abi, Facts(tables, kernel, libc))
        exports = {name: resolver.resolve(name, Scope()) for name in tables.exports}
        source.add_abi(abi.name, describe_all(resolver), exports)
        spelled += resolver.spelled.items()
    note("the headers lack these names",
         {name for name, _ in spelled} - {name for name, is_known in spelled if is_known})
    return str(source)


if __name__ == "__main__":
    try:
        Path(sys.argv[1]).write_text(generate([Path(name) for name in sys.argv[2:]]))
    except TableError as failure:
        sys.exit(f"error: {failure}")
