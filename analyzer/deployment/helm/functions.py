"""The template functions that charts use on the way to a setting, over values that may be unknown."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from analyzer.deployment.atoms import Truth, any_of
from analyzer.deployment.unknown import (
    ANY_TEXT,
    SOME_TEXT,
    OpenMap,
    Text,
    Unknown,
    child,
    from_pattern,
    joined,
    pattern_of,
    text_of,
    unknown_in,
    without_placeholders,
)

_KINDS = {type(None): "invalid", bool: "bool", int: "int64", float: "float64", str: "string", list: "slice"}


def truth(value: object) -> Truth:
    """Whether `if` and `with` take the value: the string "false" passes."""
    if isinstance(value, Unknown):
        return True if value.is_set else None
    return None if isinstance(value, OpenMap) and not value else bool(value)


def doubt(*values: object) -> Unknown:
    """An unknown result, with the reason of the first unknown among `values`."""
    found = unknown_in(list(values))
    return Unknown(found.why if found else "the chart computes it in a way that is not followed")


def _first_that(wanted: bool, *values: Any) -> Any:
    for value in values[:-1]:
        if truth(value) is None:
            return doubt(value)
        if truth(value) is wanted:
            return value
    return values[-1]


def _default(fallback: object, value: object = None) -> Any:
    return _first_that(True, value, fallback)


def _ternary(yes: object, no: object, test: object) -> Any:
    return doubt(test) if isinstance(test, Unknown) else yes if test else no


def _boolean(result: Truth, *sources: object) -> bool | Unknown:
    return doubt(*sources) if result is None else result


def _not(value: object) -> bool | Unknown:
    return doubt(value) if truth(value) is None else not truth(value)


def _equals(left: object, *others: object) -> bool | Unknown:
    def one(right: object) -> Truth:
        if isinstance(left, Unknown) or isinstance(right, Unknown):
            return False if "" in (left, right) and (truth(left) or truth(right)) else None
        return left == right

    return _boolean(any_of(map(one, others)), left, *others)


def _differs(left: object, right: object) -> bool | Unknown:
    return _not(_equals(left, right))


def _kind_is(kind: str, value: object) -> bool | Unknown:
    # Merging with the chart's defaults has already turned each unknown that stands for a map into an OpenMap.
    if isinstance(value, Unknown):
        return False if kind in ("map", "invalid") else doubt(value)
    return kind == _KINDS.get(type(value), "map")


def _on_text(change: Callable[..., str]) -> Callable[..., Text]:
    """A function of its last argument's text that can leave holes where they are."""
    return lambda *args: from_pattern(change(*args[:-1], pattern_of(text_of(args[-1]))), args[-1])


def _on_known(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: doubt(*args) if unknown_in(list(args)) else function(*args)


def _on_container(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, *args: doubt(value) if isinstance(value, Unknown | OpenMap) else function(value, *args)


def _as_json(value: object) -> Text:
    def hole(unknown: Unknown) -> str:
        return unknown.pattern

    found = unknown_in(value)
    if found and (not isinstance(value, dict | list) or isinstance(value, OpenMap)):
        return Unknown(found.why, SOME_TEXT)
    return from_pattern(
        json.dumps(value, default=hole, ensure_ascii=False, separators=(",", ":"), sort_keys=True), found
    )


def _as_yaml(value: object) -> Text:
    """JSON is YAML too, but a list or map on one line could not be spliced into a block."""
    return doubt(value) if isinstance(value, dict | list) else _as_json(value)


def _printf(layout: str, *values: object) -> Text:
    first, *rest = re.split("%[sv]", layout)
    if "%" in "".join([first, *rest]):
        return doubt()
    return joined(
        [first, *(piece for value, after in zip(values, rest, strict=True) for piece in (text_of(value), after))]
    )


def _list(*values: object) -> list[object]:
    return list(values)


def _join(separator: str, items: object) -> Text:
    return (
        joined([text_of(item) for item in items if item is not None], separator)
        if isinstance(items, list)
        else text_of(items)
    )


def _indent(width: int, text: str) -> str:
    margin = " " * min(width, 100)
    return margin + text.replace("\n", "\n" + margin)


def _tpl(value: object) -> Text:
    text = text_of(value)
    return without_placeholders(text) if isinstance(text, str) and "{{" in text else text


def _regex_find(pattern: str, text: str) -> str | Unknown:
    # One character class, repeated, means the same to Go and Python and cannot backtrack far.
    if not re.fullmatch(r"\^?\[\^?[\w .-]+\][*+]", pattern):
        return doubt()
    return match[0] if (match := re.search(pattern, text)) else ""


def _unquote(text: str) -> str:
    """A YAML scalar that the template wrote without quotes of its own."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return ANY_TEXT if "\\" in text else text[1:-1]
    return ANY_TEXT if "\n" in text or " #" in text else text


def _entry(value: object, key: object) -> Any:
    if isinstance(value, list) and isinstance(key, int):
        return value[key]
    return child(value, key) if isinstance(key, str) else doubt(key)


def _get(value: object, key: object) -> Any:
    absent = isinstance(value, dict) and key not in value and _entry(value, key) is None
    return "" if absent else _entry(value, key)


def _has_key(value: object, key: str) -> bool | Unknown:
    if isinstance(value, dict) and key in value:
        return True
    return doubt(value) if isinstance(value, Unknown | OpenMap) else False


def _quote(value: object) -> Text:
    return "" if value is None else from_pattern(json.dumps(pattern_of(text_of(value)), ensure_ascii=False), value)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "and": partial(_first_that, False),
    "or": partial(_first_that, True),
    "coalesce": partial(_first_that, True),
    "default": _default,
    "ternary": _ternary,
    "not": _not,
    "empty": _not,
    "eq": _equals,
    "ne": _differs,
    "kindIs": _kind_is,
    "kindOf": _on_known(lambda value: _KINDS.get(type(value), "map")),
    "hasKey": _has_key,
    "index": _entry,
    "get": _get,
    "list": _list,
    "first": _on_container(lambda items: items[0] if items else None),
    "last": _on_container(lambda items: items[-1] if items else None),
    "keys": _on_container(list),
    "uniq": _on_known(lambda items: list(dict.fromkeys(items))),
    "sortAlpha": _on_known(sorted),
    "join": _join,
    "printf": _printf,
    "tpl": _tpl,
    "quote": _quote,
    "unquote": _on_text(_unquote),
    "indent": _on_text(_indent),
    "nindent": _on_text(lambda width, text: "\n" + _indent(width, text)),
    "trim": _on_text(str.strip),
    "trimSuffix": _on_text(lambda suffix, text: text.removesuffix(suffix)),
    "lower": _on_text(str.lower),
    "upper": _on_text(str.upper),
    "regexFind": _on_known(_regex_find),
    "mustRegexFind": _on_known(_regex_find),
    "toJson": _as_json,
    "toYaml": _as_yaml,
}
