"""The files that an evaluation may read: those under one directory, with symbolic links resolved."""

import os
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from analyzer.documents import load_documents, read_text
from analyzer.errors import CallpathError
from analyzer.terraform.json_syntax import parse_json_file
from analyzer.terraform.nodes import Node
from analyzer.terraform.syntax import Attribute, Block, parse_file, parse_template

MAX_SOURCE_BYTES = 8 * 2**20
"""Of all the files that one evaluation reads."""

SUFFIXES = (".tf", ".tofu", ".tf.json", ".tofu.json")
_PREFIXES = {"resource": (), "data": ("data",), "variable": ("var",), "module": ("module",), "output": ("output",)}


class OutsideTreeError(Exception):
    """A path leads out of the directory that the user gave."""


class Declarations(NamedTuple):
    """The top-level blocks of one module's directory."""

    blocks: dict[str, Block]
    """By the address that expressions use: `var.x`, `data.t.n`, `t.n`, `module.m`, `output.o`."""
    locals: dict[str, Attribute]


def source_files(directory: Path) -> list[Path]:
    try:
        names = dict.fromkeys(sorted(os.listdir(directory)))
    except OSError as error:
        raise CallpathError(f"cannot read {directory}: {error.strerror}") from None
    return [
        directory / name
        for name in names
        if name.endswith(SUFFIXES) and not name.startswith(".") and not _is_replaced(name, names)
    ]


def _is_replaced(name: str, names: Container[str]) -> bool:
    """OpenTofu reads x.tofu instead of x.tf."""
    stem, extension, rest = name.rpartition(".tf")
    return bool(extension) and f"{stem}.tofu{rest}" in names


class Tree:
    def __init__(self, root: Path, named: Path | None = None) -> None:
        """`named` is a file that the user gave, and may be read wherever it leads."""
        self.root = root
        self._named = named
        self._allowed = [Path(os.path.realpath(path)) for path in (root, named) if path]
        self._texts: dict[Path, str] = {}
        self._templates: dict[Path, Node] = {}
        self._declarations: dict[Path, Declarations] = {}
        self._bytes = 0
        self.skipped: list[Path] = []
        """Source files that are links to somewhere outside."""

    def holds(self, path: Path) -> bool:
        return "\0" not in str(path) and any(map(Path(os.path.realpath(path)).is_relative_to, self._allowed))

    def is_file(self, path: Path) -> bool:
        if not self.holds(path):
            raise OutsideTreeError
        return os.path.isfile(path)

    def text(self, path: Path) -> str:
        if path not in self._texts:
            if not self.is_file(path):
                raise FileNotFoundError(path)
            self._bytes += path.stat().st_size
            if self._bytes > MAX_SOURCE_BYTES:
                raise CallpathError(f"{path}: the Terraform source is over the limit of {MAX_SOURCE_BYTES >> 20} MiB")
            self._texts[path] = read_text(path)
        return self._texts[path]

    def template(self, path: Path) -> Node:
        if path not in self._templates:
            self._templates[path] = parse_template(self.text(path), str(path))
        return self._templates[path]

    def declarations(self, directory: Path) -> Declarations:
        if directory not in self._declarations:
            found = Declarations({}, {})
            named = [self._named] if self._named and self._named.parent == directory else []
            for path in sorted(dict.fromkeys((*source_files(directory), *named)), key=_is_override):
                if not self.holds(path):
                    self.skipped.append(path)
                elif self.is_file(path):
                    parse = parse_json_file if path.suffix == ".json" else parse_file
                    for block in parse(self.text(path), str(path)).blocks:
                        _declare(found, block, _is_override(path), str(self._named))
            self._declarations[directory] = found
        return self._declarations[directory]


def installed_modules(tree: Tree, directory: Path) -> dict[str, Path]:
    """Where `terraform init` put each module, by the dotted names of the calls that lead to it."""
    index = directory / ".terraform" / "modules" / "modules.json"
    if not tree.holds(index) or not tree.is_file(index):
        return {}
    try:
        return {
            entry["Key"]: directory / entry["Dir"].replace("\\", "/") for entry in load_documents(index)[0]["Modules"]
        }
    except (LookupError, TypeError, AttributeError):
        raise CallpathError(f"{index} is not a list of modules", "run `terraform init` again") from None


def _is_override(path: Path) -> bool:
    return f"_{Path(path.name.removesuffix('.json')).stem}".endswith("_override")


def _declare(found: Declarations, block: Block, override: bool, named: str) -> None:
    if block.type == "locals":
        for name, attribute in block.attributes.items():
            if name not in found.locals or override or _replaces(attribute, found.locals[name], f"local.{name}", named):
                found.locals[name] = attribute
    elif block.type == "provider" and "alias" not in block.attributes:
        found.blocks[".".join(("provider", *block.labels))] = block
    elif block.type in _PREFIXES and len(block.labels) == (2 if block.type in ("resource", "data") else 1):
        address = ".".join((*_PREFIXES[block.type], *block.labels))
        earlier = found.blocks.get(address)
        if earlier and override:
            replaced = {generated_type(inner) for inner in block.blocks}
            kept = [inner for inner in earlier.blocks if generated_type(inner) not in replaced]
            block = earlier._replace(attributes=earlier.attributes | block.attributes, blocks=kept + block.blocks)
        if not earlier or override or _replaces(block, earlier, address, named):
            found.blocks[address] = block


def _replaces(later: Block | Attribute, earlier: Block | Attribute, address: str, named: str) -> bool:
    """Of two declarations, the one in the file that the user named counts. Any other pair is an error."""
    if (later.file == named) == (earlier.file == named):
        raise CallpathError(
            f"{later.file}:{later.line}: {address} is also declared at {earlier.file}:{earlier.line}",
            "Terraform reads every .tf file of a directory as one module; keep alternatives apart",
        )
    return later.file == named


def generated_type(block: Block) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type
