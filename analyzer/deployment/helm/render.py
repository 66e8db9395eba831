"""Apply a chart's rules to values, giving the container and ConfigMap data that Helm would render."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from analyzer.deployment.helm.functions import FUNCTIONS, doubt, truth
from analyzer.deployment.unknown import OpenMap, Unknown, dig, from_pattern, joined, pattern_of, text_of
from analyzer.documents import parse_documents
from analyzer.errors import CallpathError
from analyzer.manifest.chart import Call, Chart, Expression, Rule

MAX_STEPS = 500_000
MAX_TEXT = 2**20


class _Scope(NamedTuple):
    loops: dict[Any, tuple[Any, Any]]
    argument: Any = None


class _TooLarge(Exception):
    pass


def render(chart: Chart, values: object) -> tuple[dict[str, list[Any]], Any]:
    """The container's `command`, `args`, `env` and `envFrom`, and the data, for values that include the defaults."""
    container: dict[str, list[Any]] = {}
    data: Any = {}
    renderer = _Renderer(chart, values)
    for rule in chart.rules:
        try:
            entries = list(renderer.entries(rule, rule.when, _Scope({})))
        except (_TooLarge, RecursionError):
            entries = [Unknown("the chart expands it too far")]
        if rule.section != "data":
            container.setdefault(rule.section, []).extend(entries)
            continue
        for entry in entries:
            if isinstance(entry, dict) and not isinstance(entry, OpenMap):
                data.update(entry)
            else:
                data = OpenMap({}, doubt(entry))
    return container, data


class _Renderer:
    def __init__(self, chart: Chart, values: object) -> None:
        self._chart = chart
        self._values = values
        self._steps = 0

    def entries(
        self, rule: Rule, guards: Sequence[Expression], scope: _Scope, maybe: Unknown | None = None
    ) -> Iterator[Any]:
        """List items, or maps of data. `maybe` says why the rule may not apply."""
        match guards:
            case []:
                yield from self._rule(rule, scope, maybe)
            case [Call("range", (collection, depth)), *inner]:
                for entry, unsure in _loop(self._value(collection, scope)):
                    yield from self.entries(rule, inner, _Scope(scope.loops | {depth: entry}), maybe or unsure)
            case [condition, *inner]:
                value = self._value(condition, scope)
                if truth(value) is not False:
                    yield from self.entries(rule, inner, scope, maybe or (None if truth(value) else doubt(value)))

    def _rule(self, rule: Rule, scope: _Scope, maybe: Unknown | None) -> Iterator[Any]:
        value = self._value(rule.value, scope)
        if rule.many:
            if truth(value) is not False:
                yield from [maybe] if maybe else value if isinstance(value, list) else [value]
        elif rule.section in ("env", "data"):
            name, value = text_of(self._value(rule.name, scope)), maybe or text_of(value)
            yield (
                {"name": name, "value": value}
                if rule.section == "env"
                else {name: value}
                if isinstance(name, str)
                else name
            )
        elif maybe:
            # An argument that may be left out makes its own flag unknown, and no other.
            flag = re.match(r"--?[\w.-]+(?==|\Z)", pattern_of(text_of(value)))
            yield joined([flag[0], "=", maybe]) if flag else maybe
        else:
            yield text_of(value)

    def _value(self, expression: Expression, scope: _Scope) -> Any:
        if not isinstance(expression, Call):
            return expression
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise _TooLarge
        value = self._call(expression, scope)
        if isinstance(value, str | Unknown) and len(pattern_of(value)) > MAX_TEXT:
            raise _TooLarge
        return value

    def _call(self, call: Call, scope: _Scope) -> Any:
        match call.op, call.args:
            case "values", path:
                return dig(self._values, *map(str, path))
            case "text", pieces:
                return joined([text_of(self._value(piece, scope)) for piece in pieces])
            case "if", (condition, body, otherwise):
                value = self._value(condition, scope)
                return doubt(value) if truth(value) is None else self._value(body if truth(value) else otherwise, scope)
            case "each", (collection, depth, body):
                return joined(
                    [
                        unsure or text_of(self._value(body, scope._replace(loops=scope.loops | {depth: entry})))
                        for entry, unsure in _loop(self._value(collection, scope))
                    ]
                )
            case (("key" | "item"), (depth,)) if depth in scope.loops:
                return scope.loops[depth][call.op == "item"]
            case "helper", (str(name), argument) if name in self._chart.helpers:
                return self._value(self._chart.helpers[name], _Scope({}, self._value(argument, scope)))
            case "argument", ():
                return scope.argument
            case "fromYaml", (source,):
                return _from_yaml(text_of(self._value(source, scope)))
            case "unknown", (reason,):
                return Unknown(f"the chart takes it from {reason}")
        arguments = [self._value(argument, scope) for argument in call.args]
        # Helm itself fails on arguments of the wrong type or number.
        with suppress(TypeError, ValueError, LookupError, AttributeError):
            return FUNCTIONS[call.op](*arguments)
        return doubt(*arguments)


def _loop(collection: object) -> Iterator[tuple[tuple[Any, Any], Unknown | None]]:
    """Each key and item in `range`'s order. A last one that comes with an Unknown stands for any number more."""
    if isinstance(collection, dict):
        yield from (((key, collection[key]), None) for key in sorted(collection))
    elif isinstance(collection, list):
        yield from ((entry, None) for entry in enumerate(collection))
    if isinstance(collection, OpenMap) or (collection and not isinstance(collection, dict | list)):
        more = doubt(collection.rest if isinstance(collection, OpenMap) else collection)
        yield (more, more), more


def _from_yaml(source: str | Unknown) -> Any:
    def with_holes(value: object) -> Any:
        if isinstance(value, dict):
            known = {key: with_holes(item) for key, item in value.items() if isinstance(from_pattern(key), str)}
            return known if len(known) == len(value) else OpenMap(known, doubt(source))
        if isinstance(value, list):
            return [with_holes(item) for item in value]
        return from_pattern(value, source) if isinstance(value, str) else value

    try:
        documents = parse_documents(pattern_of(source), "the chart")
    except CallpathError:
        return doubt(source)
    return with_holes(documents[0]) if documents else None
