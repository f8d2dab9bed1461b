# SPDX-License-Identifier: GPL-2.0-or-later
"""Asks clang, which can compile for any ABI, what the system's headers say."""
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from language import TableError


@dataclass(frozen=True)
class Abi:
    name: str
    word: int
    # The first is the ABI's own. The others have the same headers.
    triplets: list[str]
    # A header that only this architecture has, and the Debian package that brings it to others.
    landmark: str
    package: str

    def clang_flags(self) -> list[str]:
        folders = [folder for pattern in ["/usr/include/{}", "/usr/include", "/usr/{}/include"]
                   for folder in map(pattern.format, self.triplets)
                   if Path(folder, self.landmark).exists()]
        if not folders:
            raise TableError(f"the kernel's headers for {self.name} are missing; "
                             f"install {self.package}")
        return [f"--target={self.triplets[0]}", "-nostdlibinc", f"-I{folders[0]}", "-I/usr/include"]


X86 = ["x86_64-linux-gnu", "i686-linux-gnu"]
ABIS = [
    Abi("x86_64", 8, X86, "asm/ldt.h", "linux-libc-dev-i386-cross"),
    Abi("i386", 4, X86[::-1], "asm/ldt.h", "linux-libc-dev-i386-cross"),
    Abi("aarch64", 8, ["aarch64-linux-gnu"], "asm/sve_context.h", "linux-libc-dev-arm64-cross"),
]


class Headers:
    def __init__(self, flags: list[str], includes: list[str]):
        self.flags = flags
        self.prologue = "".join(f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n"
                                for name in includes)
        result = self.clang("", "-E", "-dD", "-P")
        if result.returncode:
            raise TableError(result.stderr)
        # Macros with their bodies, and enumerators, in the order of the headers.
        self.names: dict[str, str] = {}
        for line in result.stdout.splitlines():
            if macro := re.fullmatch(r"#define (\w+) (.*)", line):
                self.names[macro[1]] = macro[2]
            elif enumerator := re.match(r"\s*([A-Z]\w+)\s*(=|,|$)", line):
                self.names[enumerator[1]] = ""

    def clang(self, source: str, *flags: str) -> subprocess.CompletedProcess[str]:
        command = ["clang", "-w", "-ferror-limit=0", "-fno-spell-checking", *self.flags, *flags]
        return subprocess.run([*command, "-xc", "-", "-o-"], input=self.prologue + source,
                              capture_output=True, text=True)

    def evaluate(self, expressions: Iterable[str]) -> dict[str, int]:
        """The values of those expressions that are integer constants here."""
        lines = dict(enumerate(sorted(expressions), 1))
        while True:
            source = "".join(f'#line {line} "asked"\nlong long v{line} = ({expression}) | 0LL;\n'
                             for line, expression in lines.items())
            result = self.clang(source, "-S", "-emit-llvm")
            if not result.returncode:
                return {lines[int(line)]: int(value) for line, value in
                        re.findall(r"^@v(\d+) = .* i64 (-?\d+)", result.stdout, re.MULTILINE)}
            refused = set(re.findall(r"^asked:(\d+):\d+: error", result.stderr, re.MULTILINE))
            if not refused:
                raise TableError(result.stderr)
            lines = {line: text for line, text in lines.items() if str(line) not in refused}
