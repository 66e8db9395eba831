"""Read go.mod and go.work, as https://go.dev/ref/mod#go-mod-file describes them."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from analyzer.documents import decode_text
from analyzer.errors import CallpathError
from analyzer.source.tree import FileTree, ancestors, join

_TOKEN = re.compile(r'//.*|"(?:[^"\\]|\\.)*+"|`[^`]*`|[()]|=>|(?:(?!//|=>)[^\s()])+')
_LOCAL = re.compile(r"\.\.?(?:[/\\]|$)|[/\\]|[A-Za-z]:")


class Pin(NamedTuple):
    """A module at a version; or, with no version, a directory from the tree's root, which may lie outside it."""

    path: str
    version: str | None


@dataclass
class ModuleFile:
    directory: str
    module: str = ""
    requires: dict[str, str] = field(default_factory=dict)
    replaces: dict[Pin, Pin] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)

    def replacement(self, module: str, version: str) -> Pin | None:
        return self.replaces.get(Pin(module, version)) or self.replaces.get(Pin(module, None))


def module_at(tree: FileTree, directory: str) -> ModuleFile | None:
    path = join(directory, "go.mod")
    if not tree.has(path):
        return None
    found = parse_module_file(tree.read(path), path)
    if not found.module:
        raise CallpathError(f"{path} has no module line")
    return found


def module_directory(tree: FileTree, directory: str) -> str | None:
    """The directory of the module that a package's directory belongs to."""
    return next((above for above in ancestors(directory) if tree.has(join(above, "go.mod"))), None)


def workspace_of(tree: FileTree, module: ModuleFile) -> ModuleFile | None:
    """The nearest go.work, if it uses the module."""
    for directory in ancestors(module.directory):
        if tree.has(path := join(directory, "go.work")):
            work = parse_module_file(tree.read(path), path)
            return work if module.directory in work.uses else None
    return None


def parse_module_file(data: bytes, path: str) -> ModuleFile:
    result = ModuleFile(posixpath.dirname(path))

    def pin(name: str, version: str | None = None) -> Pin:
        return Pin(name if version else join(result.directory, name.replace("\\", "/")), version)

    for line, words in _directives(decode_text(data, path)):
        match words:
            case ["module", name]:
                result.module = name
            case ["require", name, version]:
                result.requires[name] = version
            case ["use", directory]:
                result.uses.append(pin(directory).path)
            case ["replace", name, "=>", *new] if _is_replacement(new):
                result.replaces[Pin(name, None)] = pin(*new)
            case ["replace", name, version, "=>", *new] if _is_replacement(new):
                result.replaces[Pin(name, version)] = pin(*new)
            case ["module" | "require" | "use" | "replace" as verb, *_]:
                raise CallpathError(f"{path}:{line}: malformed {verb} directive")
    return result


def _is_replacement(words: list[str]) -> bool:
    return len(words) == 2 or (len(words) == 1 and _LOCAL.match(words[0]) is not None)


def _directives(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each directive's words, with a block's verb put before each of its lines."""
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        words = [token.strip('"`') for token in _TOKEN.findall(line) if not token.startswith("//")]
        if words[1:] == ["("]:
            block = words[:1]
        elif words == [")"]:
            block = []
        elif words and words[1:] != ["(", ")"]:
            yield number, block + words
