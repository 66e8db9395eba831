"""What an argument refers to, by its text alone: branches that are not taken count too."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct, structs

from analyzer.manifest.location import Location
from analyzer.terraform import nodes
from analyzer.terraform.module import Module
from analyzer.terraform.syntax import Attribute, Block


class Reference(NamedTuple):
    module: Module
    address: str
    """A resource, a data source, a call of an unseen module, or a variable of the root module."""


def attributes_of(block: Block) -> Iterator[Attribute]:
    """A block's arguments, at any depth."""
    yield from block.attributes.values()
    for inner in block.blocks:
        yield from attributes_of(inner)


def references(module: Module, attributes: Iterable[Attribute]) -> list[Reference]:
    """Follows locals, a child module's variables and its outputs; stops at anything else."""
    return list(dict.fromkeys(each for attribute in attributes for each in _reached(module, attribute)))


def _reached(module: Module, attribute: Attribute) -> list[Reference]:
    def compute() -> list[Reference]:
        found: list[Reference] = []
        for kind, name, *rest in _paths(attribute.expression):
            address = ".".join((kind, name, *rest[: kind == "data"]))
            onward = _definitions(module, kind, name, rest)
            if onward is None and address in module.declarations.blocks:
                found.append(Reference(module, address))
            found += (each for step in onward or () for each in _reached(*step))
        module.run.spend(len(found), Location(attribute.file, attribute.line, None))
        return list(dict.fromkeys(found))

    reached: list[Reference] = module.root.memo.get((module, attribute, "references"), compute, list)
    return reached


def _definitions(module: Module, kind: str, name: str, rest: list[str]) -> list[tuple[Module, Attribute]] | None:
    if kind == "local" and name in module.declarations.locals:
        return [(module, module.declarations.locals[name])]
    if kind == "var" and module.call:
        given = module.call.block.attributes.get(name)
        return [(module.call.module, given)] if given else []
    if kind == "module" and (address := f"module.{name}") in module.declarations.blocks:
        children = [child for entry in module.expand(address) if (child := module.child(entry.value))]
        return [
            (child, attribute)
            for child in children
            for output in ([f"output.{rest[0]}"] if rest else child.declared("output"))
            if output in child.declarations.blocks
            for attribute in child.declarations.blocks[output].attributes.values()
        ] or None
    return None


def _paths(expression: nodes.Node) -> Iterator[list[str]]:
    pending: list[object] = [expression]
    while pending:
        node = pending.pop()
        if isinstance(node, nodes.Traversal) and isinstance(node.source, nodes.Name):
            steps = (
                inner for step in node.steps for inner in (step.steps if isinstance(step, nodes.Splat) else [step])
            )
            if names := [step for step in steps if isinstance(step, str)]:
                yield [node.source.name, *names]
        if isinstance(node, Struct):
            pending += structs.astuple(node)
        elif isinstance(node, list | tuple):
            pending += node
