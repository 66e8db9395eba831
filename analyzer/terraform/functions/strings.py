"""Functions on strings.

Terraform's regular expressions take linear time and Python's need not, so only patterns that cannot backtrack far
are run; any other gives an unknown.
"""

import re
import warnings
from collections.abc import Callable

from analyzer.partial import PLACEHOLDER, Unknown, Value, is_known, placed_like
from analyzer.terraform.functions.encodings import json_text
from analyzer.terraform.functions.registry import FUNCTIONS, Needs, Site, UndecidedError, as_list, function
from analyzer.terraform.values import EvaluationError, to_number

_VERB = re.compile(r"%([-+# 0]*+\d{0,3}(?:\.\d{1,2})?)(?:\[(\d{1,3})\])?([a-zA-Z%])")
_MAX_BACKTRACKING = 10**8


def _on_strings(name: str, implementation: Callable[..., Value], needs: Needs = "all") -> None:
    FUNCTIONS[name] = lambda site, *arguments: implementation(*map(site.run.string, arguments)), needs


_on_strings("lower", str.lower)
_on_strings("upper", str.upper)
_on_strings("title", lambda text: re.sub(r"\b\w", lambda first: first[0].upper(), text))
_on_strings("trim", lambda text, characters: text.strip(characters))
_on_strings("trimprefix", str.removeprefix)
_on_strings("trimsuffix", str.removesuffix)
_on_strings("trimspace", lambda text: text.strip(), "shape")
_on_strings("chomp", lambda text: text.rstrip("\r\n"), "shape")
_on_strings("startswith", lambda text, prefix: text.startswith(prefix))
_on_strings("endswith", lambda text, suffix: text.endswith(suffix))
_on_strings("strcontains", lambda text, part: part in text)
_on_strings("split", lambda separator, text: text.split(separator) if separator else list(text))
_on_strings("basename", lambda path: path.rstrip("/").rpartition("/")[2] or ".")


@function("indent", needs="shape")
def _indent(site: Site, width: Value, text: Value) -> str:
    text = site.run.string(text)
    spaces = int(to_number(width))
    site.run.allow(max(spaces, 0) * (text.count("\n") + 1), site.at)
    return str(text.replace("\n", "\n" + " " * spaces))


@function("substr", needs="all")
def _substr(site: Site, text: Value, offset: Value, length: Value) -> str:
    rest, count = site.run.string(text)[int(to_number(offset)) :], int(to_number(length))
    return rest if count < 0 else rest[:count]


@function("join", needs="shape")
def _join(site: Site, separator: Value, *lists: Value) -> str:
    items = [item for each in lists for item in as_list(each)]
    site.run.allow(len(site.run.string(separator)) * len(items), site.at)
    # One element is passed on as it is, with its place: `join("", x[*].json)` is a common idiom.
    return (
        site.run.string(items[0]) if len(items) == 1 else site.run.string(separator).join(map(site.run.string, items))
    )


@function("format", needs="nothing")
def _format(site: Site, form: Value, *arguments: Value) -> str:
    if not isinstance(form, str):
        raise UndecidedError
    position = 0

    def fill(verb: re.Match[str]) -> str:
        nonlocal position
        flags, index, letter = verb.groups()
        if letter == "%":
            return "%"
        position = int(index) if index else position + 1
        value = arguments[position - 1]
        site.run.allow(site.run.size(value), site.at)
        if letter == "v" and (flags == "#" or value is None or isinstance(value, list | dict)):
            return json_text(site, value)
        if letter == "q":
            return json_text(site, site.run.string(value))
        if not flags and letter in "svdt":
            return site.run.string(value)
        if not is_known(value) or letter not in "sdf":
            raise UndecidedError
        return f"%{flags}{letter}" % (site.run.string(value) if letter == "s" else to_number(value))

    site.run.allow(form.count("%") * max(map(site.run.size, arguments), default=0) // len(arguments or [0]), site.at)
    return placed_like(_VERB.sub(fill, form), form, site.at)


@function("formatlist", needs="shape")
def _formatlist(site: Site, form: Value, *arguments: Value) -> Value:
    (length,) = {len(argument) for argument in arguments if isinstance(argument, list)} or {1}
    rows = ([each[index] if isinstance(each, list) else each for each in arguments] for index in range(length))
    return [_format(site, form, *row) for row in rows]


@function("replace", needs="nothing")
def _replace(site: Site, *arguments: Value) -> str:
    text, old, new = map(site.run.string, arguments)
    site.run.allow((text.count(old) + 1 if old[:1] != "/" else len(text) + 1) * len(new), site.at)
    if len(old) > 1 and old[0] == old[-1] == "/" and is_known([text, old]):

        def expand(match: re.Match[str]) -> str:
            return re.sub(r"\$(?:\{(\w+)\}|(\w+)|\$)", lambda group: _group(match, group[1] or group[2]), new)

        return _compile(old[1:-1], text).sub(expand, text)
    if is_known([text, old]):
        return placed_like(text.replace(old, new), text, site.at)
    if not old or not is_known(old) or old[0] == old[-1] == "/" or PLACEHOLDER.fullmatch(text):
        return site.run.string(site.run.derived(site.at, "replace({}, {}, {})", text, old, new))
    # A document with unknowns in it keeps its shape; each unknown becomes another.
    return "".join(
        _replace(site, piece, old, new) if isinstance(piece, Unknown) else piece.replace(old, new)
        for piece in site.run.placeholders.pieces(text)
    )


def _group(match: re.Match[str], name: str | None) -> str:
    if name is None:
        return "$"
    try:
        return match[int(name) if name.isdigit() else name] or ""
    except IndexError:
        return ""


@function("regexall", needs="all")
def _regexall(site: Site, pattern: Value, text: Value) -> list[Value]:
    matches = _compile(site.run.string(pattern), site.run.string(text)).finditer(site.run.string(text))
    return [match.groupdict() or list(match.groups()) or match[0] for match in matches]


@function("regex", needs="all")
def _regex(site: Site, pattern: Value, text: Value) -> Value:
    for match in _regexall(site, pattern, text):
        return match
    raise EvaluationError("the pattern does not match")


def _compile(pattern: str, text: str) -> re.Pattern[str]:
    plain = re.sub(r"\\.|\[[^\]]*\]|\(\?", "x", pattern[:1000])
    loops, forks = len(re.findall(r"[*+{]", plain)), len(re.findall(r"[?|]", plain))
    work = (len(text) + 1) ** (loops + (not pattern.startswith("^"))) * 2**forks
    if len(pattern) > 1000 or "[:" in pattern or re.search(r"\)[*+{]", plain) or work > _MAX_BACKTRACKING:
        raise UndecidedError
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern, re.ASCII)
    except re.error:
        raise UndecidedError from None
