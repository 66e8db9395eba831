"""A program: the packages that its main package imports, and what each name in them means.

Parsed files are shared between consecutive versions by content hash; everything resolved belongs to one version.

Not seen: packages outside the main module and the followed ones. Their names resolve to `Foreign`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from analyzer.errors import CallpathError
from analyzer.golang import ir, type_syntax
from analyzer.golang.constraints import header_is_built, name_is_built
from analyzer.golang.file import FileSyntax, FunctionSyntax, ValuesSyntax
from analyzer.golang.types import ANY_TYPE, DURATION_TYPE, FUNC_TYPE, UNIVERSE, Type
from analyzer.manifest.location import Location
from analyzer.source.workspace import Tree, Workspace

_BUILTINS = "append cap clear close complex copy delete imag len make max min new panic print println real recover"
_parsed: dict[str, FileSyntax] = {}


class Foreign(NamedTuple):
    """A name in an unseen package, or without `name` the package itself."""

    package: str
    name: str = ""


class Builtin(NamedTuple):
    name: str


@dataclass(slots=True, eq=False)
class Function:
    syntax: FunctionSyntax
    file: File

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.file.package.path, self.syntax.receiver, self.syntax.name)))


@dataclass(slots=True, eq=False)
class Global:
    syntax: ValuesSyntax
    index: int
    file: File


@dataclass(slots=True, eq=False)
class Package:
    path: str
    name: str = ""
    files: list[File] = field(default_factory=list)
    members: dict[str, Function | Global | tuple[type_syntax.Declared, File]] = field(default_factory=dict)
    methods: dict[str, dict[str, Function]] = field(default_factory=dict)
    initialisers: list[Function | Global] = field(default_factory=list)

    def add(self, file: File) -> None:
        self.files.append(file)
        self.name = file.syntax.package
        for declared in file.syntax.types:
            self.members[declared.name] = declared, file
        for values in file.syntax.values:
            variables = [Global(values, index, file) for index in range(len(values.names))]
            self.members.update(zip(values.names, variables, strict=True))
            self.initialisers += variables[:1] if values.has_calls else []
        for syntax in file.syntax.functions:
            function = Function(syntax, file)
            if syntax.receiver:
                self.methods.setdefault(syntax.receiver, {})[syntax.name] = function
            elif syntax.name == "init":
                self.initialisers.append(function)
            else:
                self.members[syntax.name] = function

    def member(self, name: str) -> Function | Global | Type | None:
        found = self.members.get(name)
        return found[1].type(found[0]) if isinstance(found, tuple) else found


Meaning = Function | Global | Type | Package | Foreign | Builtin | None
"""What a term names; None when it is a computed value."""


class File:
    def __init__(self, program: Program, package: Package, tree: Tree, path: str, syntax: FileSyntax) -> None:
        self.program, self.package, self.tree, self.path, self.syntax = program, package, tree, path, syntax
        self._types: dict[type_syntax.TypeSyntax, Type] = {}
        self._names: dict[str, Meaning] = {}

    def location(self, line: int) -> Location:
        return self.tree.location(self.path, line)

    def meaning(self, term: ir.Term) -> Meaning:
        if type(term) is ir.Name:
            return self._lookup(term.name)
        if type(term) is ir.Select:
            if type(term.base) is not ir.Name:
                return None
            owner = self._lookup(term.base.name)
            if type(owner) is Package:
                return owner.member(term.name) or Foreign(owner.path, term.name)
            if type(owner) is Foreign and not owner.name:
                named = Foreign(owner.package, term.name)
                return DURATION_TYPE if named == ("time", "Duration") else named
        elif type(term) is ir.TypeTerm:
            return self.type(term.type)
        elif type(term) is ir.Index:  # An instantiation.
            generic = self.meaning(term.base)
            return generic if isinstance(generic, Function | Type | Foreign) else None
        elif type(term) is ir.Deref and isinstance(pointee := self.meaning(term.base), Type):
            pointer = Type("pointer")
            pointer.element = pointee
            return pointer
        return None

    def type(self, syntax: type_syntax.TypeSyntax) -> Type:
        return self._types.get(syntax) or self._types.setdefault(syntax, self._resolve(syntax))

    def _lookup(self, name: str) -> Meaning:
        if name not in self._names:
            self._names[name] = self._imported(name) or self.package.member(name) or self._elsewhere(name)
        return self._names[name]

    def _imported(self, name: str) -> Package | Foreign | None:
        guessed = None
        for alias, path in self.syntax.imports:
            package = self.program.packages.get(path)
            if name == (alias or (package.name if package else path.rpartition("/")[2])):
                return package or Foreign(path)
            if not alias and not package and name in _likely_names(path) and name not in self.package.members:
                guessed = Foreign(path)
        return guessed

    def _elsewhere(self, name: str) -> Meaning:
        dotted = [path for alias, path in self.syntax.imports if alias == "."]
        for path in dotted:
            if (package := self.program.packages.get(path)) and name[0].isupper() and name in package.members:
                return package.member(name)
        if name in _BUILTINS.split():
            return Builtin(name)
        unseen = [path for path in dotted if path not in self.program.packages]
        return UNIVERSE.get(name) or (Foreign(unseen[0], name) if unseen and name[0].isupper() else Foreign(name))

    def _resolve(self, syntax: type_syntax.TypeSyntax) -> Type:
        match syntax:
            case type_syntax.TypeName(qualifier, name):
                named: ir.Term = ir.Select(ir.Name(qualifier), name, ir.TRUE, 0) if qualifier else ir.Name(name)
                found = self.meaning(named)
                if isinstance(found, Foreign) and found.name:
                    return self.program.foreign_type(found)
                return found if isinstance(found, Type) else ANY_TYPE
            case type_syntax.Wrapped(kind, element, key):
                wrapper = self._types[syntax] = Type(kind)
                wrapper.element, wrapper.key = self.type(element), self.type(key) if key else None
                return wrapper
            case type_syntax.Elided(container, is_key):
                outer = self.type(container).pointee
                inner = (outer.key or ANY_TYPE) if is_key else outer.element
                return inner if inner is not outer else self.program.foreign_type(Foreign(outer.package, "[]"))
            case type_syntax.StructSyntax():
                struct = Type("struct")
                struct.struct = syntax, self
                return struct
            case type_syntax.InterfaceSyntax() if syntax.methods or syntax.embeds:
                interface = Type("interface")
                interface.interface = syntax, self
                return interface
            case type_syntax.Declared():
                return self._declare(syntax)
        return FUNC_TYPE if syntax is type_syntax.FUNC else ANY_TYPE

    def _declare(self, syntax: type_syntax.Declared) -> Type:
        # Registered first, since the underlying type may refer back to it.
        named = self._types[syntax] = Type("any", self.package.path, syntax.name)
        underlying = self.type(syntax.underlying)
        if syntax.alias:
            self._types[syntax] = underlying
            return underlying
        named.kind, named.key, named.generic = underlying.kind, underlying.key, syntax.generic
        named.struct, named.interface = underlying.struct, underlying.interface
        named.element = named if underlying.element is underlying else underlying.element
        if self.package.members.get(syntax.name) == (syntax, self):
            named.methods = self.package.methods.get(syntax.name, {})
        if underlying.kind == "foreign":  # It may be an interface, a struct or a function type.
            named.kind, named.interface = "any", (type_syntax.InterfaceSyntax([], [syntax.underlying]), self)
        return named


class Program:
    def __init__(self, workspace: Workspace, build_tags: Collection[str], is_leaf: Callable[[str], bool]) -> None:
        """Load the import closure of the main package, but for the packages that `is_leaf` keeps unseen."""
        self.packages: dict[str, Package] = {}
        self.unseen_imports: set[str] = set()
        self._foreign_types: dict[Foreign, Type] = {}
        earlier = dict(_parsed)
        _parsed.clear()
        paths = [workspace.source.main]
        for path in paths:
            if path in self.packages or path in self.unseen_imports:
                continue
            package = Package(path)
            if not is_leaf(path) and (place := workspace.locate(path)):
                for name, syntax in _built_files(place.tree, place.directory, build_tags, earlier):
                    package.add(File(self, package, place.tree, name, syntax))
                    paths += [imported for _, imported in syntax.imports]
            if package.files:
                self.packages[path] = package
            else:
                self.unseen_imports.add(path)
        main = self.packages[paths[0]].member("main") if paths[0] in self.packages else None
        if not isinstance(main, Function):
            raise CallpathError(f"{paths[0]} has no func main for linux/amd64", "name the main package with --main DIR")
        self.main = main

    def files(self) -> Iterator[File]:
        return (file for package in self.packages.values() for file in package.files)

    def foreign_type(self, name: Foreign) -> Type:
        if name not in self._foreign_types:
            self._foreign_types[name] = Type("foreign", *name)
        return self._foreign_types[name]

    def types_with_method(self, name: str) -> list[Type]:
        owners = (p.member(owner) for p in self.packages.values() for owner, each in p.methods.items() if name in each)
        return [owner for owner in owners if isinstance(owner, Type)]


def _built_files(
    tree: Tree, directory: str, tags: Collection[str], earlier: dict[str, FileSyntax]
) -> Iterator[tuple[str, FileSyntax]]:
    for path, digest in tree.files(directory).items():
        if name_is_built(path):
            known = _parsed.get(digest) or earlier.get(digest)
            source = known.source if known else tree.read(path).removeprefix(b"\xef\xbb\xbf")
            if header_is_built(source, tags):
                _parsed[digest] = known or FileSyntax(source)
                yield path, _parsed[digest]


def _likely_names(path: str) -> list[str]:
    """What an unseen package may call itself, by Go's conventions."""
    last = re.sub(r"[./]v\d+$", "", path).rpartition("/")[2]
    return [last.replace("-", ""), *re.split(r"[-.]", last)]
