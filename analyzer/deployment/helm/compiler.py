"""Turn a parsed template into one expression over the chart's values.

Variables and the dot are replaced by what they stand for, and named templates are inlined. One that calls itself
becomes a helper instead, so this terminates. What cannot be followed becomes `unknown`, never a guess.
"""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from analyzer.deployment.helm.functions import FUNCTIONS
from analyzer.deployment.helm.syntax import Block, Constant, Node, Pipeline, TemplateError, Term
from analyzer.manifest.chart import Call, Expression

MAX_STEPS = 100_000
MAX_INLINED = 10

_ROOT = Call("root")
_MUTATORS = ("set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite")


class _Scope(NamedTuple):
    dot: Expression
    variables: ChainMap[str, Expression]
    loops: int


def unknown(reason: str) -> Call:
    return Call("unknown", (reason,))


def text(pieces: Iterable[Expression]) -> Expression:
    """The pieces printed one after another."""
    flat: list[Expression] = []
    for outer in pieces:
        for piece in outer.args if isinstance(outer, Call) and outer.op == "text" else (outer,):
            if isinstance(piece, str) and flat and isinstance(flat[-1], str):
                flat[-1] += piece
            elif piece != "":
                flat.append(piece)
    if not flat or (len(flat) == 1 and isinstance(flat[0], str)):
        return flat[0] if flat else ""
    return Call("text", tuple(flat))


def calls_in(expressions: Iterable[Expression]) -> Iterator[Call]:
    """Each call at any depth, from left to right."""
    pending = list(expressions)[::-1]
    for _ in range(MAX_STEPS):
        if not pending:
            return
        expression = pending.pop()
        if isinstance(expression, Call):
            yield expression
            pending += expression.args[::-1]
    raise TemplateError("an expression is too large")


class Compiler:
    def __init__(self, chart_name: str, nodes: Iterable[Node]) -> None:
        """`nodes` are those of every template, for the definitions among them."""
        self.helpers: dict[str, Expression] = {}
        self._chart_name = chart_name
        self._defined = {
            name.value: node.body
            for node in nodes
            if isinstance(node, Block)
            and node.keyword == "define"
            and isinstance(name := node.pipeline.commands[0][0], Constant)
        }
        self._inlining: list[str] = []
        self._changed: list[tuple[Expression, ...]] = []
        self._steps = 0

    def compile(self, nodes: Sequence[Node]) -> Expression:
        return self._template(nodes, _ROOT, 0)

    def _template(self, nodes: Sequence[Node], dot: Expression, loops: int) -> Expression:
        return self._nodes(nodes, _Scope(dot, ChainMap({"$": dot}), loops))

    def _nodes(self, nodes: Sequence[Node], scope: _Scope) -> Expression:
        return text([self._node(node, scope) for node in nodes])

    def _node(self, node: Node, scope: _Scope) -> Expression:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TemplateError("the templates expand too far")
        if isinstance(node, str):
            return node
        if isinstance(node, Pipeline):
            value = self._pipeline(node, scope)
            return "" if node.variables else value
        if node.keyword == "define":
            return ""
        if node.keyword == "block":
            return unknown("block")
        return self._range(node, scope) if node.keyword == "range" else self._choice(node, scope)

    def _choice(self, block: Block, outer: _Scope) -> Expression:
        scope = outer._replace(variables=outer.variables.new_child())
        condition = self._pipeline(block.pipeline, scope)
        visible = dict(scope.variables)
        taken, skipped = dict(visible), dict(visible)
        dot = condition if block.keyword == "with" else scope.dot
        body = self._nodes(block.body, _Scope(dot, ChainMap({}, taken), scope.loops))
        otherwise = self._nodes(block.otherwise, _Scope(scope.dot, ChainMap({}, skipped), scope.loops))
        for name in visible:
            if taken[name] is not visible[name] or skipped[name] is not visible[name]:
                _assign(scope, name, Call("if", (condition, taken[name], skipped[name])))
        return Call("if", (condition, body, otherwise)) if body or otherwise else ""

    def _range(self, block: Block, scope: _Scope) -> Expression:
        collection = self._pipeline(block.pipeline._replace(variables=()), scope)
        carried = dict.fromkeys(_assigned([*block.body, *block.otherwise]) & scope.variables.keys(), unknown("loop"))
        for name, value in carried.items():
            _assign(scope, name, value)
        item, key = Call("item", (scope.loops,)), Call("key", (scope.loops,))
        own: dict[str, Expression] = dict(zip(block.pipeline.variables[::-1], (item, key), strict=False))
        body = self._nodes(block.body, _Scope(item, ChainMap(own, dict(scope.variables)), scope.loops + 1))
        otherwise = self._nodes(block.otherwise, scope._replace(variables=ChainMap({}, dict(scope.variables))))
        repeated = Call("each", (collection, scope.loops, body)) if body else ""
        return Call("if", (collection, repeated, otherwise)) if block.otherwise else repeated

    def _pipeline(self, pipeline: Pipeline, scope: _Scope) -> Expression:
        piped: list[Expression] = []
        for first, *rest in pipeline.commands:
            arguments = [*(self._operand(operand, scope) for operand in rest), *piped]
            if isinstance(first, Term) and isinstance(first.head, str) and first.head.isidentifier():
                piped = [self._function(first.head, arguments, scope)]
            else:
                piped = [unknown("a method") if arguments else self._operand(first, scope)]
        for name in pipeline.variables:
            if pipeline.declares:
                scope.variables[name] = piped[0]
            else:
                _assign(scope, name, piped[0])
        return piped[0]

    def _operand(self, operand: Constant | Term, scope: _Scope) -> Expression:
        if isinstance(operand, Constant):
            return operand.value
        if isinstance(operand.head, Pipeline):
            value = self._pipeline(operand.head, scope)
        elif operand.head.startswith("$"):
            value = scope.variables.get(operand.head, unknown(operand.head))
        else:
            value = self._function(operand.head, [], scope) if operand.head else scope.dot
        return self._fields(value, operand.fields)

    def _fields(self, value: Expression, keys: Sequence[Expression]) -> Expression:
        for key in keys:
            match value, key:
                case Call("root"), "Values":
                    value = Call("values")
                case Call("root"), _:
                    value = unknown(f".{key}")
                case Call("unknown", (".Chart",)), "Name":
                    value = self._chart_name
                case Call("unknown"), _:
                    pass
                case Call("values", path), str():
                    value = Call("values", (*path, key))
                case _:
                    value = Call("index", (value, key))
        if isinstance(value, Call) and value.op == "values" and any(overlap(value.args, p) for p in self._changed):
            return unknown("a value that the chart changes")
        return value

    def _function(self, name: str, arguments: list[Expression], scope: _Scope) -> Expression:
        match name, arguments:
            case (("break" | "continue"), _):
                raise TemplateError(name)
            case (("include" | "template"), [str(template), *dot]):
                return self._include(template, dot[0] if dot else None, scope)
            case "index", [value, *keys]:
                return self._fields(value, keys)
            case "required", [_, value]:
                return value
            case "tpl", [value, _]:
                return Call("tpl", (value,))
            case "toString", [value]:
                return text([value])
            case "eq", ([kind, Call("kindOf", (value,))] | [Call("kindOf", (value,)), kind]):
                return Call("kindIs", (kind, value))
            case _, [Call("values", path), *_] if name in _MUTATORS:
                self._changed.append(path)
        return Call(name, tuple(arguments)) if name in FUNCTIONS else unknown(name)

    def _include(self, name: str, dot: Expression, scope: _Scope) -> Expression:
        if name not in self._defined or len(self._inlining) > MAX_INLINED:
            return unknown(name)
        if name not in self.helpers and name not in self._inlining:
            self._inlining.append(name)
            inlined = self._template(self._defined[name], dot, scope.loops)
            self._inlining.pop()
            if name not in self.helpers:
                return inlined
        if name not in self.helpers:
            self.helpers[name] = None
            self.helpers[name] = self._template(self._defined[name], Call("argument"), 0)
        return Call("helper", (name, dot))


def overlap(path: Sequence[object], other: Sequence[object]) -> bool:
    """Whether one path leads to the other."""
    return all(left == right for left, right in zip(path, other, strict=False))


def _assign(scope: _Scope, name: str, value: Expression) -> None:
    next((variables for variables in scope.variables.maps if name in variables), scope.variables)[name] = value


def _assigned(nodes: Iterable[Node]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, Block):
            names |= _assigned([node.pipeline, *node.body, *node.otherwise])
        elif isinstance(node, Pipeline) and not node.declares:
            names |= set(node.variables)
    return names
