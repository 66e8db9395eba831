"""Which files `go build` takes for linux/amd64."""

import re
from collections.abc import Collection

_SYSTEMS = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos"  # noqa: E501
_PROCESSORS = (
    "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le "
    "ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm"
)
_SUFFIX = re.compile(f"(?:_({_SYSTEMS.replace(' ', '|')}))?(?:_({_PROCESSORS.replace(' ', '|')}))?$")
_PLATFORM = frozenset({"linux", "amd64", "amd64.v1", "unix", "gc"})
_HEADER = re.compile(rb"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)


def name_is_built(path: str) -> bool:
    name = path.rpartition("/")[2]
    if not name.endswith(".go") or name.endswith("_test.go") or name.startswith(("_", ".")):
        return False
    suffix = _SUFFIX.search(name.partition(".")[0])
    return suffix is None or all(word in _PLATFORM for word in suffix.groups() if word)


def header_is_built(source: bytes, tags: Collection[str]) -> bool:
    """Whether the file's constraint can hold. A program may be built with cgo or without, so both count."""
    match = _HEADER.match(source)
    if not match or b"build" not in match[0]:
        return True
    header = re.sub(r"(?s)(?m:^\s*)/\*.*?\*/", "", match[0].decode(errors="replace"))
    if modern := re.search(r"(?m)^\s*//go:build\s(.*)", header):
        expression = modern[1]
    else:
        lines = re.findall(r"(?m)^\s*//\s*\+build\s(.*)", header)
        expression = "&&".join(f"({'||'.join(line.split()).replace(',', '&&')})" for line in lines)
    tokens = re.findall(r"&&|\|\||[!()]|[\w.]+", expression)
    return not tokens or any(_any_of(tokens[::-1], {*_PLATFORM, *tags, cgo}) for cgo in ("cgo", ""))


def _any_of(tokens: list[str], tags: set[str]) -> bool:
    alternatives = [_operand(tokens, tags)]
    while tokens and (operator := tokens.pop()) != ")":
        operand = _operand(tokens, tags)
        alternatives.append(alternatives.pop() and operand if operator == "&&" else operand)
    return any(alternatives)


def _operand(tokens: list[str], tags: set[str]) -> bool:
    token = tokens.pop() if tokens else "?"
    if token == "!":
        return not _operand(tokens, tags)
    return _any_of(tokens, tags) if token == "(" else token in tags or token.startswith("go1.")
