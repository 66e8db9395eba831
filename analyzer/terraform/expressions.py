"""Evaluate an expression as far as its inputs are known.

An operation on an unknown gives another, named after the operation. A conditional on one keeps both results, and a
loop keeps the entries that it is sure of. Every step is charged to the run's budget, so evaluation ends.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Protocol

from analyzer.manifest.location import Location
from analyzer.partial import Either, Entry, Some, Unknown, Value, is_known, placed, placed_map
from analyzer.terraform import nodes
from analyzer.terraform.functions import call_function
from analyzer.terraform.nodes import Node
from analyzer.terraform.values import MAX_VALUE_SIZE, EvaluationError, Lazy, Positive, Run, Set, iterate, to_number

_ARITHMETIC: dict[str, Callable[[float, float], Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "%": math.fmod,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_MAX_FORKS = 6

Bindings = Mapping[str, Value]


class Scope(Protocol):
    """What an expression can reach beyond its own loop variables."""

    @property
    def run(self) -> Run: ...

    def lookup(self, name: str, at: Location) -> Value: ...

    def call_on_files(self, function: str, arguments: Sequence[Value], at: Location) -> Value: ...


FILE_FUNCTIONS = ("file", "templatefile", "fileexists", "fileset")


def evaluate(node: Node, file: str, scope: Scope, bindings: Bindings) -> Value:
    """An expression that Terraform would reject is unknown, with the reason."""
    return _Evaluator(file, scope).or_unknown(node, bindings)


class _Evaluator:
    def __init__(self, file: str, scope: Scope) -> None:
        self.file = file
        self.scope = scope
        self.run = scope.run
        self.tries = 0
        """How many `try` and `can` calls enclose the expression at hand."""
        self.doubts: list[Unknown] = []
        """For `try`: what decides whether the entries indexed so far exist."""

    def or_unknown(self, node: Node, bindings: Bindings) -> Value:
        try:
            return self.value(node, bindings)
        except EvaluationError as error:
            return self.run.failure(self.at(node), str(error))

    def at(self, node: Node) -> Location:
        return Location(self.file, node.line, None)

    def value(self, node: Node, bindings: Bindings) -> Value:
        at = self.at(node)
        self.run.spend(1, at)
        result = self.compute(node, bindings, at)
        if (size := self.run.size(result)) > MAX_VALUE_SIZE:
            self.run.allow(size, at)
        return result

    def compute(self, node: Node, bindings: Bindings, at: Location) -> Value:
        match node:
            case nodes.Template():
                return self.template(node, bindings, at)
            case nodes.Traversal():
                return self.traverse(self.value(node.source, bindings), node.steps, bindings, at)
            case nodes.Name():
                return bindings[node.name] if node.name in bindings else self.scope.lookup(node.name, at)
            case nodes.Constant():
                return node.value
            case nodes.Tuple():
                return [self.value(item, bindings) for item in node.items]
            case nodes.Object():
                items = {self.run.string(self.value(k, bindings)): self.value(v, bindings) for k, v in node.items}
                return placed_map(items, at)
            case nodes.Call():
                return self.call(node, bindings, at)
            case nodes.Conditional():
                condition = self.run.boolean(self.value(node.condition, bindings))
                if isinstance(condition, Unknown):
                    then, otherwise = self.or_unknown(node.then, bindings), self.or_unknown(node.otherwise, bindings)
                    return self.run.either(condition, then, otherwise)
                return self.value(node.then if condition else node.otherwise, bindings)
            case nodes.Unary():
                operand = self.value(node.operand, bindings)
                if not is_known(operand):
                    return self.run.derived(at, node.operator + "{}", operand)
                return -to_number(operand) if node.operator == "-" else not self.run.boolean(operand)
            case nodes.Binary():
                return self.binary(node, bindings, at)
            case nodes.For():
                return self.comprehension(node, bindings, at)
        raise AssertionError(node)

    def binary(self, node: nodes.Binary, bindings: Bindings, at: Location) -> Value:
        # A long chain leans left, and is walked without recursion.
        chain = [node]
        while isinstance(chain[-1].left, nodes.Binary):
            chain.append(chain[-1].left)
        result = self.value(chain[-1].left, bindings)
        for link in reversed(chain):
            result = self.apply(result, link, bindings, at)
        return result

    def apply(self, left: Value, node: nodes.Binary, bindings: Bindings, at: Location) -> Value:
        form = f"({{}} {node.operator} {{}})"
        if node.operator in ("&&", "||"):
            deciding = node.operator == "||"
            if (left := self.run.boolean(left)) is deciding:
                return deciding
            right = self.run.boolean(self.value(node.right, bindings))
            if right is deciding or isinstance(left, bool):
                return right
            return left if isinstance(right, bool) else self.run.derived(at, form, left, right)
        right = self.value(node.right, bindings)
        if isinstance(left, Positive) and right == 0 and node.operator in ("==", "!=", ">", "<="):
            left = 1
        if node.operator in ("==", "!="):
            self.run.allow(min(self.run.size(left), self.run.size(right)), at)
            same = self.run.equal(left, right)
            return self.run.derived(at, form, left, right) if same is None else same == (node.operator == "==")
        if not is_known(left) or not is_known(right):
            return self.run.derived(at, form, left, right)
        try:
            result = _ARITHMETIC[node.operator](to_number(left), to_number(right))
        except (ArithmeticError, ValueError) as error:
            raise EvaluationError(str(error)) from None
        return result if isinstance(result, bool) else to_number(result)

    def traverse(self, value: Value, steps: Sequence[nodes.Step], bindings: Bindings, at: Location) -> Value:
        for step in steps:
            if isinstance(step, nodes.Splat):
                value = self.splat(value, step, bindings, at)
            else:
                value = self.member(value, step if isinstance(step, str) else self.value(step, bindings), at)
        return value

    def splat(self, value: Value, splat: nodes.Splat, bindings: Bindings, at: Location) -> Value:
        if not isinstance(value, list | Unknown):
            value = [] if value is None else [value]
        found, rest = iterate(value)
        self.run.spend(len(found), at)
        mapped = [entry._replace(value=self.traverse(entry.value, splat.steps, bindings, at)) for entry in found]
        return self.run.collection(mapped, rest, [value])

    def member(self, value: Value, key: Value, at: Location) -> Value:
        if not isinstance(key, str | int | float | Unknown):
            raise EvaluationError("an index must be a string or a number")
        if isinstance(value, dict) and (name := self.run.string(key)) in value:
            return value[name]
        if not is_known(key):
            return self.run.derived(at, "{}[{}]", value, key)
        if isinstance(value, Lazy):
            return value.attribute(self.run.string(key), at)
        if isinstance(value, Some) and value.rest is None and len(value.entries) == 1 and key == 0:
            self.doubts += filter(None, [value.entries[0].only_if])
            return value.entries[0].value
        if isinstance(value, Either):
            self.run.spend(1, at)
            return self.run.either(value.condition, *(self.member_or_unknown(each, key, at) for each in value.options))
        if isinstance(value, Unknown) or (isinstance(value, dict) and not all(map(is_known, value))):
            if isinstance(key, str) and key.isidentifier():
                return self.run.derived(at, "{}." + key, value)
            return self.run.derived(at, "{}[{}]", value, key)
        if isinstance(value, list) and not isinstance(value, Set):
            if isinstance(index := to_number(key), int) and 0 <= index < len(value):
                return value[index]
            raise EvaluationError(f"the list has no element {index}")
        raise EvaluationError(f'there is no attribute "{key}"')

    def member_or_unknown(self, value: Value, key: Value, at: Location) -> Value:
        try:
            return self.member(value, key, at)
        except EvaluationError as error:
            return self.run.failure(at, str(error))

    def call(self, node: nodes.Call, bindings: Bindings, at: Location) -> Value:
        if node.function == "try":
            return self.first_valid(node.arguments, bindings)
        if node.function == "can" and len(node.arguments) == 1:
            doubts = len(self.doubts)
            try:
                result = self.attempt(node.arguments[0], bindings)
            except EvaluationError:
                return False
            sure = len(self.doubts) == doubts and not isinstance(result, Unknown)
            return sure or self.run.derived(at, "can({})", result)
        arguments = [self.value(argument, bindings) for argument in node.arguments]
        if node.expand_last and arguments:
            if isinstance(arguments[-1], Unknown):
                return self.run.derived(at, node.function + "({}...)", arguments)
            arguments[-1:] = [entry.value for entry in iterate(arguments[-1])[0]]
        if node.function in FILE_FUNCTIONS:
            return self.scope.call_on_files(node.function, arguments, at)
        return call_function(node.function, arguments, self.run, at)

    def attempt(self, node: Node, bindings: Bindings) -> Value:
        self.tries += 1
        try:
            return self.value(node, bindings)
        finally:
            self.tries -= 1

    def first_valid(self, options: Sequence[Node], bindings: Bindings) -> Value:
        for index, option in enumerate(options):
            doubts = len(self.doubts)
            try:
                result = self.attempt(option, bindings)
            except EvaluationError:
                continue
            if len(self.doubts) > doubts and index + 1 < len(options):
                condition = self.doubts[doubts]
                del self.doubts[doubts:]
                return self.run.either(condition, result, self.first_valid(options[index + 1 :], bindings))
            return result
        raise EvaluationError("no argument of try() succeeds")

    def comprehension(self, node: nodes.For, bindings: Bindings, at: Location) -> Value:
        source, rest = iterate(collection := self.value(node.collection, bindings))
        found: list[Entry] = []
        for entry, inner in _bind(node.names, source, bindings):
            kept = self.run.boolean(self.value(node.condition, inner)) if node.condition else True
            if kept is not False:
                key = self.run.string(self.value(node.key, inner)) if node.key else len(found)
                doubt = entry.only_if or (kept if isinstance(kept, Unknown) else None)
                found.append(Entry(key, (self.or_unknown if doubt else self.value)(node.value, inner), doubt))
        if rest and node.condition and self.is_never(node.condition, node.names, rest, bindings):
            rest = None
        result = self.run.collection(found, rest, [collection] if found and node.key is None else [])
        if node.key is None or isinstance(result, Unknown):
            return self.run.derived(at, "{}...", result) if node.grouped and isinstance(result, Unknown) else result
        if not node.grouped:
            return placed_map({entry.key: entry.value for entry in found}, at)
        groups: dict[str, list[Value]] = {}
        for entry in found:
            groups.setdefault(entry.key, []).append(entry.value)
        return groups

    def is_never(self, condition: Node, names: list[str], source: Unknown, bindings: Bindings) -> bool:
        """Whether a loop's filter is false whatever the element, as in `for k, v in var.x : k => v if false`."""
        elements = {name: self.run.derived(self.at(condition), name + " in {}", source) for name in names}
        return self.or_unknown(condition, {**bindings, **elements}) is False

    def template(self, node: nodes.Template, bindings: Bindings, at: Location) -> Value:
        if len(node.parts) == 1:
            part = node.parts[0]
            if isinstance(part, nodes.Text) and not node.multiline:
                return placed(part.text, at)
            if not isinstance(part, nodes.Text | nodes.TemplateIf | nodes.TemplateFor):
                return self.value(part, bindings)
        return self.render(node, bindings, {})

    def render(self, node: nodes.Template, bindings: Bindings, assumed: dict[Unknown, bool]) -> Value:
        """Text under `%{ if }` need not make sense alone, so the template is rendered both ways."""
        pieces: list[str] = []
        lines = [node.line]
        at = self.at(node)
        for part, piece in self.pieces(node.parts, bindings, assumed):
            if isinstance(piece, Unknown):
                if len(assumed) == _MAX_FORKS:
                    return self.run.failure(at, f"the template turns on more than {_MAX_FORKS} unknown conditions")
                both = (self.render(node, bindings, {**assumed, piece: way}) for way in (True, False))
                return self.run.either(piece, *both)
            self.run.spend(1, at)
            self.run.allow(len(piece), at)
            pieces.append(piece)
            step = isinstance(part, nodes.Text)
            if piece.partition("\n")[0].strip():
                lines[-1] = part.line
            lines += (part.line + step * number for number in range(1, piece.count("\n") + 1))
        return placed("".join(pieces), at, tuple(lines) if node.multiline else ())

    def pieces(
        self, parts: list[Node], bindings: Bindings, assumed: dict[Unknown, bool]
    ) -> Iterator[tuple[Node, str | Unknown]]:
        """The text of each part, or the condition that has to be assumed to go on."""
        for part in parts:
            if isinstance(part, nodes.Text):
                yield part, part.text
            elif isinstance(part, nodes.TemplateIf):
                condition = self.run.boolean(self.value(part.condition, bindings))
                if isinstance(condition, Unknown) and condition not in assumed:
                    yield part, condition
                taken = assumed[condition] if isinstance(condition, Unknown) else condition
                yield from self.pieces(part.then if taken else part.otherwise, bindings, assumed)
            elif isinstance(part, nodes.TemplateFor):
                collection = self.value(part.collection, bindings)
                if isinstance(collection, Unknown):
                    yield part, self.run.string(self.run.derived(self.at(part), f"for#{part.line} in {{}}", collection))
                    continue
                for _, inner in _bind(part.names, iterate(collection)[0], bindings):
                    yield part, ""
                    yield from self.pieces(part.body, inner, assumed)
            elif (value := self.value(part, bindings)) is None and not self.tries:
                # Terraform would stop here, so the real variables must differ. The rest of the text still counts.
                yield part, self.run.string(Unknown(_spelling(part) or f"the null at {self.at(part)}", self.at(part)))
            else:
                yield part, self.run.string(value)


def _spelling(node: Node) -> str | None:
    match node:
        case nodes.Traversal(source=nodes.Name(name="var"), steps=[str() as name]):
            return f"var.{name}"
    return None


def _bind(names: list[str], source: list[Entry], bindings: Bindings) -> Iterator[tuple[Entry, Bindings]]:
    for entry in source:
        yield entry, {**bindings, **dict(zip(reversed(names), (entry.value, entry.key), strict=False))}
