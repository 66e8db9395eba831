"""A program: the packages that its main package imports, and what each name in them means.

Parsed files are shared between consecutive versions by content hash; everything resolved belongs to one version.

Not seen: packages outside the main module and the followed ones. Their names resolve to `Foreign`.
"""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, cached_property

from msgspec import Struct

from analyzer.errors import CallpathError
from analyzer.golang import ir, type_syntax
from analyzer.golang.constraints import header_is_built, name_is_built
from analyzer.golang.file import FileSyntax, FunctionSyntax, ValuesSyntax
from analyzer.golang.types import ANY_TYPE, DURATION_TYPE, FUNC_TYPE, UNIVERSE, Type
from analyzer.manifest.location import Location
from analyzer.source.workspace import Tree, Workspace

_BUILTINS = frozenset(
    "append cap clear close complex copy delete imag len make max min new panic print println real recover".split()  # noqa: SIM905
)
_PARSERS = 2
_parsed: dict[str, Future[FileSyntax]] = {}


class Foreign(Struct, frozen=True):
    """A name in an unseen package, or without `name` the package itself."""

    package: str
    name: str = ""


class Builtin(Struct, frozen=True):
    name: str


class Function(Struct, eq=False):
    syntax: FunctionSyntax
    file: File

    @property
    def name(self) -> str:
        return ".".join(filter(None, (self.file.package.path, self.syntax.receiver, self.syntax.name)))


class Global(Struct, eq=False):
    syntax: ValuesSyntax
    index: int
    file: File


class Package(Struct, eq=False):
    path: str
    name: str = ""
    files: list[File] = []
    members: dict[str, Function | Global | tuple[type_syntax.Declared, File]] = {}
    methods: dict[str, dict[str, Function]] = {}
    initialisers: list[Function | Global] = []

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
            if syntax.name == "_":
                continue
            if syntax.receiver:
                self.methods.setdefault(syntax.receiver, {})[syntax.name] = function
            elif syntax.name == "init" or syntax.name in self.members:  # One for cgo and one without: both count.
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
        self._locations: dict[int, Location] = {}

    def location(self, line: int) -> Location:
        return self._locations.get(line) or self._locations.setdefault(line, self.tree.location(self.path, line))

    def meaning(self, term: ir.Term) -> Meaning:
        if type(term) is ir.Name:
            return self._names.get(term.name) or self._lookup(term.name)
        if type(term) is ir.Select:
            return self._qualified(term.base.name, term.name) if type(term.base) is ir.Name else None
        if type(term) is ir.TypeTerm:
            return self.type(term.type)
        if type(term) is ir.Index:  # An instantiation.
            generic = self.meaning(term.base)
            return generic if isinstance(generic, Function | Type | Foreign) else None
        if type(term) is ir.Deref and (pointee := self.meaning(term.base)):
            pointee = self.program.foreign_type(pointee) if type(pointee) is Foreign and term.called else pointee
            if isinstance(pointee, Type):
                return pointee.pointer
        return None

    def type(self, syntax: type_syntax.TypeSyntax) -> Type:
        return self._types.get(syntax) or self._types.setdefault(syntax, self._resolve(syntax))

    def _lookup(self, name: str) -> Meaning:
        if name not in self._names:
            self._names[name] = self._imports.get(name) or self.package.member(name) or self._elsewhere(name)
        return self._names[name]

    def _qualified(self, qualifier: str, name: str) -> Meaning:
        owner = self._names.get(qualifier) or self._lookup(qualifier)
        if type(owner) is Package:
            return owner.member(name) or Foreign(owner.path, name)
        if type(owner) is Foreign and not owner.name:
            return DURATION_TYPE if name == "Duration" and owner.package == "time" else Foreign(owner.package, name)
        return None

    @cached_property
    def _imports(self) -> dict[str, Package | Foreign]:
        named: dict[str, Package | Foreign] = {}
        guessed: dict[str, Package | Foreign] = {}
        for alias, path in self.syntax.imports:
            package = self.program.packages.get(path)
            if alias or package:
                named[alias or (package.name if package else "")] = package or Foreign(path)
            else:
                usual, *others = _likely_names(path)
                guessed = dict.fromkeys(others, Foreign(path)) | guessed | {usual: Foreign(path)}
        return {name: each for name, each in guessed.items() if name not in self.package.members} | named

    def _elsewhere(self, name: str) -> Meaning:
        dotted = [path for alias, path in self.syntax.imports if alias == "."]
        for path in dotted:
            if (package := self.program.packages.get(path)) and name[:1].isupper() and name in package.members:
                return package.member(name)
        if name in _BUILTINS:
            return Builtin(name)
        unseen = [path for path in dotted if path not in self.program.packages]
        return UNIVERSE.get(name) or (Foreign(unseen[0], name) if unseen and name[:1].isupper() else Foreign(name))

    def _resolve(self, syntax: type_syntax.TypeSyntax) -> Type:
        match syntax:
            case type_syntax.TypeName(qualifier, name):
                found = self._qualified(qualifier, name) if qualifier else self._lookup(name)
                if isinstance(found, Foreign) and found.name:
                    return self.program.foreign_type(found)
                return found if isinstance(found, Type) else ANY_TYPE
            case type_syntax.Wrapped("pointer", element):
                return self.type(element).pointer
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
        named.pointee = named.element if named.kind == "pointer" else named
        if self.package.members.get(syntax.name) == (syntax, self):
            named.methods = self.package.methods.get(syntax.name, {})
        if underlying.kind == "foreign":  # It may be an interface, a struct or a function type.
            named.kind, named.interface = "any", (type_syntax.InterfaceSyntax({}, [syntax.underlying]), self)
        return named


class Program:
    def __init__(self, workspace: Workspace, build_tags: Collection[str], is_leaf: Callable[[str], bool]) -> None:
        """Load the import closure of the main package, but for the packages that `is_leaf` keeps unseen."""
        self.packages: dict[str, Package] = {}
        self.unseen_imports: set[str] = set()
        self._foreign_types: dict[Foreign, Type] = {}
        self._load(workspace, build_tags, is_leaf)
        path = workspace.source.main
        main = self.packages[path].member("main") if path in self.packages else None
        if not isinstance(main, Function):
            raise CallpathError(f"{path} has no func main for linux/amd64", "name the main package with --main DIR")
        self.main = main

    def _load(self, workspace: Workspace, tags: Collection[str], is_leaf: Callable[[str], bool]) -> None:
        """Imports are followed breadth first, so that a thread can parse while the next files are read."""
        earlier = dict(_parsed)
        _parsed.clear()
        waiting: deque[tuple[Package, Tree, str, Future[FileSyntax]]] = deque()
        with ThreadPoolExecutor(_PARSERS) as parsers:

            def request(path: str) -> None:
                place = None if is_leaf(path) else workspace.locate(path)
                package = Package(path)
                self.unseen_imports.add(path)
                for name, digest in place.tree.files(place.directory).items() if place else ():
                    if place and name_is_built(name):
                        known = _parsed.get(digest) or earlier.get(digest)
                        source = known.result().source if known else place.tree.read(name).removeprefix(BOM_UTF8)
                        if header_is_built(source, tags):
                            _parsed[digest] = known or parsers.submit(FileSyntax, source)
                            waiting.append((package, place.tree, name, _parsed[digest]))

            request(workspace.source.main)
            while waiting:
                package, tree, name, parsed = waiting.popleft()
                self.packages[package.path] = package
                package.add(File(self, package, tree, name, parsed.result()))
                for _, path in parsed.result().imports:
                    if path not in self.unseen_imports:
                        request(path)
        self.unseen_imports -= self.packages.keys()

    def files(self) -> Iterator[File]:
        return (file for package in self.packages.values() for file in package.files)

    def foreign_type(self, name: Foreign) -> Type:
        if name not in self._foreign_types:
            self._foreign_types[name] = Type("foreign", name.package, name.name)
        return self._foreign_types[name]

    def types_with_method(self, name: str) -> list[Type]:
        owners = (p.member(owner) for p in self.packages.values() for owner, each in p.methods.items() if name in each)
        return [owner for owner in owners if isinstance(owner, Type)]


@cache
def _likely_names(path: str) -> list[str]:
    """What an unseen package may call itself, by Go's conventions, likeliest first."""
    last = re.sub(r"[./]v\d+$", "", path).rpartition("/")[2]
    return [path.rpartition("/")[2], last.replace("-", ""), *re.split(r"[-.]", last)]
