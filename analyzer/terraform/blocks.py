"""Blocks with their `count`, `for_each` and `dynamic` expanded. Arguments are evaluated when asked for."""

from typing import TYPE_CHECKING

from analyzer.manifest.location import Location
from analyzer.partial import Either, Entry, Unknown, Value, is_known, placed
from analyzer.terraform import nodes
from analyzer.terraform.expressions import Bindings
from analyzer.terraform.files import generated_type
from analyzer.terraform.syntax import Block
from analyzer.terraform.values import EvaluationError, Lazy, iterate, to_number

if TYPE_CHECKING:
    from analyzer.terraform.module import Module

_STEPS_PER_BLOCK = 20
_STRING_SUFFIXES = ("arn", "id", "name", "url", "endpoint")


class Body:
    """One block's arguments and nested blocks."""

    def __init__(self, module: "Module", block: Block, bindings: Bindings, only_if: Unknown | None) -> None:
        self.module = module
        self.block = block
        self.bindings = bindings
        self.only_if = only_if
        """Set when this block may not exist: what that turns on."""
        self.at = Location(block.file, block.line, None)
        module.run.spend(_STEPS_PER_BLOCK, self.at)

    def get(self, name: str) -> Value:
        """An argument's value; None if it is not set."""
        attribute = self.block.attributes.get(name)
        return self.module.evaluate(attribute, self.bindings, self) if attribute else None

    def place(self, name: str) -> Location:
        attribute = self.block.attributes.get(name)
        return Location(attribute.file, attribute.line, None) if attribute else self.at

    def blocks(self, kind: str) -> list["Body"]:
        """The nested blocks of one type. A `dynamic` block over an unknown gives one that may not exist."""
        found = []
        for block in self.block.blocks:
            if block.type == kind:
                found.append(Body(self.module, block, self.bindings, None))
            elif generated_type(block) == kind:
                named = block.attributes["iterator"].expression if "iterator" in block.attributes else None
                iterator = named.name if isinstance(named, nodes.Name) else kind
                for key, value, only_if in Body(self.module, block, self.bindings, None).each():
                    bindings = {**self.bindings, iterator: {"key": key, "value": value}}
                    contents = (content for content in block.blocks if content.type == "content")
                    found += (Body(self.module, content, bindings, only_if) for content in contents)
        return found

    def each(self) -> list[Entry]:
        """The entries of `for_each`. One doubtful entry stands for any that are not known."""
        at, run = self.place("for_each"), self.module.run
        try:
            found, rest = iterate(self.get("for_each"))
        except EvaluationError as error:
            found, rest = [], run.failure(at, str(error))
        if rest is None:
            return found
        return [*found, Entry(run.derived(at, "key of {}", rest), run.derived(at, "{}[*]", rest), rest)]

    def counted(self) -> list[Entry]:
        """An entry for each index under `count`."""
        count, at, run = self.get("count"), self.place("count"), self.module.run
        options = count.options if isinstance(count, Either) else (count,)
        try:
            if is_known(list(options)):
                numbers = [int(to_number(option)) for option in options]
                run.spend(max(*numbers, 0) * _STEPS_PER_BLOCK, at)
                doubt = count.condition if isinstance(count, Either) else None
                return [Entry(index, index, None if index < min(numbers) else doubt) for index in range(max(numbers))]
        except EvaluationError as error:
            count = run.failure(at, str(error))
        return [Entry(0, 0, count if isinstance(count, Unknown) else run.derived(at, "{}", count))]


class Instance(Body, Lazy):
    """One instance of a resource, a data source or a module call."""

    def __init__(
        self, module: "Module", declared: str, key: Value, bindings: Bindings, only_if: Unknown | None
    ) -> None:
        super().__init__(module, module.declarations.blocks[declared], bindings, only_if or module.only_if)
        self.declared = declared
        """Its address within its module, without a key: `helm_release.x`, `data.aws_region.x`, `module.x`."""
        self.type = declared.rpartition(".")[0]
        index = "" if key is None else f"[{module.run.name('{}', key)}]"
        self.address = module.prefix + declared + index

    def attribute(self, name: str, at: Location) -> Value:
        """What an expression gets: what the provider would compute if that is known, or else the argument."""
        if self.type == "module":
            child = self.module.child(self)
            if child and f"output.{name}" in child.declarations.blocks:
                return child.output(name)
        elif compute := self.module.root.computed.get((self.type, name)):
            return self.module.remember((self, name), lambda: compute(self), self.at)
        elif (value := self.get(name)) is not None:
            return value
        return self.unknown(name)

    def unknown(self, name: str) -> Value:
        unknown = Unknown(f"{self.address}.{name}", self.at)
        is_string = name.rpartition("_")[2] in _STRING_SUFFIXES or unknown.name in self.module.run.placeholders.given
        return placed(self.module.run.string(unknown), self.at) if is_string else unknown
