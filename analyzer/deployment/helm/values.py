"""Helm values: merging layers of them, and the `--set` syntax."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

from analyzer.deployment.unknown import OpenMap, Origin, Unknown
from analyzer.documents import MAX_DEPTH, Map, line_of
from analyzer.errors import CallpathError

MAX_INDEX = 1_024
"""Of the list indexes in one path, added up."""
MAX_LAYERS = 1_000
"""Values files and single assignments, for one release."""

Path = tuple[str | int, ...]

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_STEP = re.compile(r"((?:[^\\.=,\[]|\\.)++)((?:\[[0-9]{1,9}\])*+)([.=])", re.DOTALL)
_PLAIN = re.compile(r"(?:[^\\,]|\\.)*+", re.DOTALL)
_BRACED = re.compile(r"\{((?:[^\\}]|\\.)*+)\}", re.DOTALL)


class Layer(NamedTuple):
    """A values file, or one assignment to `path`."""

    value: Any
    at: Origin
    path: Path | None = None

    def leaves(self) -> Iterator[tuple[tuple[str, ...], Origin]]:
        """Where each value that is not a map is given."""
        keys = self.path or ()
        end = next((position for position, key in enumerate(keys) if isinstance(key, int)), len(keys))
        return _leaves(self.value if end == len(keys) else None, tuple(map(str, keys[:end])), self.at)


def _leaves(value: object, path: tuple[str, ...], at: Origin) -> Iterator[tuple[tuple[str, ...], Origin]]:
    if not isinstance(value, dict):
        yield path, at
        return
    unknown_keys = dict.fromkeys(value.lines) if isinstance(value, OpenMap) else {}
    for key, inner in (unknown_keys | value).items():
        yield from _leaves(inner, (*path, key), Origin(at.file, line_of(value, key, 0) or at.line))


def coalesced(defaults: dict[str, Any], layers: Sequence[Layer]) -> Any:
    """The layers merged in order, and then over the chart's defaults."""
    if len(layers) > MAX_LAYERS:
        raise CallpathError(
            f"{layers[MAX_LAYERS].at}: more than the limit of {MAX_LAYERS:,} values files and assignments"
        )
    values: Any = {}
    for layer in layers:
        values = (
            merged(values, _as_json(layer.value)) if layer.path is None else assigned(values, layer.path, layer.value)
        )
    return _over_defaults(defaults, values)


def merged(below: object, above: Any) -> Any:
    """Maps merge key by key; anything else replaces what is below."""
    if not isinstance(above, dict):
        return above
    if isinstance(above, OpenMap):
        return OpenMap({key: merged(above.rest, value) for key, value in above.items()}, above.rest)
    result = _copy(below)
    for key, value in above.items():
        result[key] = merged(result.get(key, _rest(result)), value)
    return result


def assigned(container: object, path: Path, value: object, line: int = 0) -> Any:
    """A copy of `container` with `value` at `path`, as if written on `line`."""
    if not path:
        return value
    key = path[0]
    if isinstance(key, str):
        result = _copy(container)
        result[key] = assigned(result.get(key, _rest(result)), path[1:], value, line)
        if line and isinstance(result, Map):
            result.lines = result.lines | {key: line}
        return result
    if isinstance(container, Unknown):
        return container
    items = list(container) if isinstance(container, list) else []
    items += [None] * (key + 1 - len(items))
    items[key] = assigned(items[key], path[1:], value, line)
    return items


def _copy(value: object) -> dict[str, Any]:
    if isinstance(value, Unknown):
        return OpenMap({}, Unknown(value.why))
    return copy(value) if isinstance(value, dict) else Map(0)


def _rest(value: object) -> Unknown | None:
    return value.rest if isinstance(value, OpenMap) else None


def _over_defaults(defaults: object, values: object) -> Any:
    if not isinstance(defaults, dict) or not isinstance(values, dict | Unknown):
        return values
    result = _copy(values)
    for key, default in defaults.items():
        if key not in result:
            result[key] = _over_defaults(default, _rest(result)) if _rest(result) else _as_json(default)
        elif result[key] is None:
            del result[key]
        else:
            result[key] = _over_defaults(default, result[key])
    return result


def _as_json(value: Any) -> Any:
    """Helm reads a values file through JSON, so every number in one is a float."""
    if isinstance(value, dict):
        result = copy(value)
        result.update({key: _as_json(inner) for key, inner in value.items()})
        return result
    if isinstance(value, list):
        items = copy(value)
        items[:] = map(_as_json, value)
        return items
    return float(value) if type(value) is int and abs(value) < 1e300 else value


def parse_set(source: str, at: Origin, *, as_string: bool = False) -> Iterator[tuple[Path, Any]]:
    """The assignments of one `--set` argument: `a.b=1,c[0].d={x,y}`."""
    position = 0
    while position < len(source):
        path, position = _path(source, position, at)
        braced = _BRACED.match(source, position)
        match = braced or _PLAIN.match(source, position)
        assert match
        if braced:
            yield path, [_typed(item, as_string) for item in re.split(r"(?<!\\),", braced[1])]
        elif match[0].startswith("{"):
            raise CallpathError(f"{at}: a list must end with }}")
        else:
            yield path, _typed(match[0], as_string)
        position = match.end() + (source[match.end() : match.end() + 1] in (",", "\\"))


def parse_path(name: str, at: Origin) -> Path:
    """The left side of an assignment."""
    return _path(name + "=", 0, at)[0]


def _path(source: str, position: int, at: Origin) -> tuple[Path, int]:
    path: list[str | int] = []
    while step := _STEP.match(source, position):
        indexes = [int(index) for index in re.findall("[0-9]+", step[2])]
        path += [_ESCAPE.sub(r"\1", step[1]), *indexes]
        if len(path) > MAX_DEPTH or index_total(path) > MAX_INDEX:
            raise CallpathError(f"{at}: past the limit of {MAX_DEPTH} levels, or of {MAX_INDEX:,} for an index")
        position = step.end()
        if step[3] == "=":
            return tuple(path), position
    raise CallpathError(
        f"{at}: expected KEY=VALUE at {source[position:][:60]!r}", r"write a comma inside a value as \,"
    )


def index_total(path: Sequence[str | int]) -> int:
    return sum(key for key in path if isinstance(key, int))


def _typed(escaped: str, as_string: bool) -> Any:
    text = _ESCAPE.sub(r"\1", escaped)
    if as_string:
        return text
    if re.fullmatch(r"0|[1-9][0-9]{0,17}|[-+][0-9]{1,18}", text):
        return int(text)
    return {"true": True, "false": False, "null": None}.get(text.lower(), text)
