"""A Terraform module with its variables, locals, resources and child modules, each evaluated on demand.

    root = load_module(Path("main.tf"), {"cluster_name": "prod"})
    for module in root.walk():
        for release in module.instances("helm_release"):
            release.get("values"), [(each.get("name"), each.get("value")) for each in release.blocks("set")]

Values are those of `analyzer.partial`; `root.run.placeholders` names the unknowns inside strings.
Not seen: state, remote modules that `terraform init` has not installed, and files outside the given directory.
"""

import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from pathlib import Path

from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.partial import Entry, Placeholders, Unknown, Value
from analyzer.terraform.blocks import Body, Instance
from analyzer.terraform.computed import COMPUTED, Computed
from analyzer.terraform.expressions import Bindings, evaluate
from analyzer.terraform.file_functions import call_on_files
from analyzer.terraform.files import Tree, installed_modules
from analyzer.terraform.memo import Memo
from analyzer.terraform.syntax import Attribute, Block
from analyzer.terraform.values import Lazy, Run
from analyzer.terraform.variables import Inputs, variable_value

MAX_MODULE_DEPTH = 16
_STEPS_PER_DECLARATION = 2


def load_module(
    path: Path,
    variables: Mapping[str, str] | None = None,
    computed: Computed | None = None,
    *,
    within: Path | None = None,
    placeholders: Placeholders | None = None,
) -> "Module":
    """The module in a directory, or the one that holds a file. Nothing outside it, or outside `within`, is read."""
    directory = path if path.is_dir() else path.parent
    tree = Tree(within or directory, None if path.is_dir() else path)
    run = Run(placeholders or Placeholders(variables))
    return Module(Root(tree, directory, run, variables or {}, {**COMPUTED, **(computed or {})}), directory, None)


class Root:
    """What the modules of one configuration share."""

    def __init__(self, tree: Tree, directory: Path, run: Run, variables: Mapping[str, str], computed: Computed) -> None:
        self.tree = tree
        self.directory = directory
        self.run = run
        self.computed = computed
        self.inputs = Inputs(tree, directory, variables)
        self.installed = installed_modules(tree, directory)
        self.memo = Memo()


class _Namespace(Lazy):
    """The start of a reference, such as `var` or `data.aws_region`."""

    def __init__(self, module: "Module", address: str) -> None:
        self.module = module
        self.address = address

    def attribute(self, name: str, at: Location) -> Value:
        return (
            _Namespace(self.module, f"data.{name}")
            if self.address == "data"
            else self.module.named(self.address, name, at)
        )


class Module:
    def __init__(self, root: Root, directory: Path, call: Instance | None) -> None:
        self.root = root
        self.run = root.run
        self.directory = directory
        self.call = call
        self.declarations = root.tree.declarations(directory)
        self.prefix: str = f"{call.address}." if call else ""
        self.only_if: Unknown | None = call.only_if if call else None
        self._calls: tuple[str, ...] = (*call.module._calls, call.block.labels[0]) if call else ()

    def walk(self) -> Iterator["Module"]:
        """This module, and every instance of a module below it whose source is at hand."""
        yield self
        for call in self.instances("module"):
            if child := self.child(call):
                yield from child.walk()

    def declared(self, kind: str) -> list[str]:
        """The addresses of the blocks of one type: `helm_release`, `data.aws_region` or `module`."""
        return [address for address in self.declarations.blocks if address.rpartition(".")[0] == kind]

    def instances(self, kind: str) -> list[Instance]:
        return [entry.value for address in self.declared(kind) for entry in self.expand(address)]

    def expand(self, address: str) -> list[Entry]:
        """The instances of one block, by key."""

        def compute() -> list[Entry]:
            body = Body(self, self.declarations.blocks[address], {}, None)
            keyed: list[tuple[Entry, Bindings]]
            if "count" in body.block.attributes:
                keyed = [(entry, {"count": {"index": entry.key}}) for entry in body.counted()]
            elif "for_each" in body.block.attributes:
                keyed = [(entry, {"each": {"key": entry.key, "value": entry.value}}) for entry in body.each()]
            else:
                keyed = [(Entry(None, None), {})]
            return [
                Entry(key, Instance(self, address, key, bindings, only_if), only_if)
                for (key, _, only_if), bindings in keyed
            ]

        found: list[Entry] = self.root.memo.get((self, address, "instances"), compute, list)
        return found

    def child(self, call: Instance) -> "Module | None":
        """The module that a call runs, if its source is in the tree."""
        child = self.root.memo.get((call, "child"), lambda: self._load_child(call), lambda: None)
        return child if isinstance(child, Module) else None

    def source_of(self, call: Body) -> Path | None:
        source = call.get("source")
        if isinstance(source, str) and f"{source}/".startswith(("./", "../")):
            directory: Path | None = Path(os.path.normpath(self.directory / source))
        else:
            directory = self.root.installed.get(".".join((*self._calls, call.block.labels[0])))
        return directory if directory and self.root.tree.holds(directory) and os.path.isdir(directory) else None

    def _load_child(self, call: Instance) -> "Module | None":
        if (directory := self.source_of(call)) is None:
            return None
        if len(self._calls) >= MAX_MODULE_DEPTH:
            raise CallpathError(f"{call.at}: modules are nested more than {MAX_MODULE_DEPTH} levels deep")
        child = Module(self.root, directory, call)
        self.run.spend(_STEPS_PER_DECLARATION * len(child.declarations.blocks), call.at)
        return child

    def output(self, name: str) -> Value:
        value = self.declarations.blocks[f"output.{name}"].attributes.get("value")
        return self.evaluate(value, {}, self) if value else None

    def evaluate(self, attribute: Attribute, bindings: Bindings, owner: Hashable) -> Value:
        def compute() -> Value:
            return evaluate(attribute.expression, attribute.file, self, bindings)

        return self.remember((owner, attribute), compute, Location(attribute.file, attribute.line, None))

    def remember(self, key: Hashable, compute: Callable[[], Value], at: Location) -> Value:
        try:
            return self.root.memo.get(key, compute, lambda: self.run.failure(at, "the value depends on itself"))
        except RecursionError:
            raise CallpathError(f"{at}: expressions or values are nested too deeply") from None

    def lookup(self, name: str, at: Location) -> Value:
        if name == "path":
            relative = Path(os.path.relpath(self.directory, self.root.directory)).as_posix()
            return {"module": relative, "root": ".", "cwd": Path(os.path.abspath(self.root.directory)).as_posix()}
        return _Namespace(self, name)

    def named(self, kind: str, name: str, at: Location) -> Value:
        """The value of `var.x`, `local.x`, a resource, a data source or a module call."""
        address = f"{kind}.{name}"
        if kind == "local" and name in self.declarations.locals:
            return self.evaluate(self.declarations.locals[name], {}, self)
        if (block := self.declarations.blocks.get(address)) is None:
            return self._undeclared(kind, name, at)
        if kind == "var":
            return self.remember((self, address), lambda: variable_value(self, name), at)
        return self.remember((self, address), lambda: self._collect(self.expand(address), block), at)

    def _collect(self, found: list[Entry], block: Block) -> Value:
        if "for_each" in block.attributes and not any(entry.only_if for entry in found):
            return {self.run.string(entry.key): entry.value for entry in found}
        if "for_each" in block.attributes or "count" in block.attributes:
            return self.run.collection(found, None)
        return found[0].value if found else None

    def _undeclared(self, kind: str, name: str, at: Location) -> Value:
        """People also keep a file apart from its module, so what is not declared is unknown rather than an error."""
        if kind == "var" and not self.call and name in self.root.inputs.given:
            self.run.placeholders.asked.add(name)
            return self.root.inputs.given[name]
        unknown = Unknown(f"{self.prefix}{kind}.{name}", at)
        return self.run.string(unknown) if unknown.name in self.run.placeholders.given else unknown

    def call_on_files(self, function: str, arguments: Sequence[Value], at: Location) -> Value:
        return call_on_files(function, arguments, self.root.tree, self.root.directory, self.run, at)
