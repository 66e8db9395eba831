"""What a container hands to its program: arguments, environment variables and ConfigMap data."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from analyzer.deployment.files import Written
from analyzer.deployment.unknown import (
    OpenMap,
    Origin,
    Text,
    Unknown,
    child,
    dig,
    from_pattern,
    joined,
    pattern_of,
    text_of,
)
from analyzer.documents import line_of
from analyzer.errors import CallpathError

DataOf = Callable[[str, object], Any]
"""The data of the ConfigMap or Secret of a given kind and name, or an Unknown if it is not among the user's files."""

MAX_ITEMS = 5_000
"""In each of a container's lists."""
MAX_EXPANDED = 4_096
"""Text that `$(NAME)` would make longer than this is unknown."""

_SHELLS = ("sh", "bash", "ash", "dash")
_REFERENCE = re.compile(r"\$\(([\w.-]+)\)")


class Given(NamedTuple):
    text: Text
    at: Origin


class Inputs(NamedTuple):
    args: tuple[Given, ...] = ()
    env: Mapping[str, Given] = {}
    hidden_env: tuple[tuple[str, Unknown], ...] = ()
    """Name prefixes of variables that may be set though `env` lacks them."""
    data: Any = None
    """The settings ConfigMap's data."""

    def variable(self, name: str) -> Given | Unknown | None:
        hidden = (unknown for prefix, unknown in self.hidden_env if name.startswith(prefix))
        return self.env.get(name) or next(hidden, None)


def inputs_of(container: object, data: object, data_of: DataOf, at: Origin) -> Inputs:
    """As the kubelet builds them: `envFrom` in order, then `env` in order, with later names replacing earlier ones."""
    env: dict[str, Given] = {}
    hidden: dict[str, Unknown] = {}
    for name, value, origin in _variables(container, data_of, at):
        if isinstance(name, str):
            env[name] = Given(_expanded(value, env), origin)
        else:
            prefix = name.pieces[0] or ""
            env = {other: given for other, given in env.items() if not other.startswith(prefix)}
            hidden[prefix] = Unknown(name.why)
    command, args = (
        [Given(_expanded(text_of(word), env), origin) for word, origin in _items(container, key, at)]
        for key in ("command", "args")
    )
    return Inputs(tuple(_arguments(command, args)), env, tuple(hidden.items()), data)


def _items(container: object, key: str, at: Origin) -> Iterator[tuple[Any, Origin]]:
    items = child(container, key)
    if isinstance(items, list):
        if len(items) > MAX_ITEMS:
            raise CallpathError(f"{at}: {key} has more than the limit of {MAX_ITEMS:,} entries")
        for index, item in enumerate(items):
            yield item, item.at if isinstance(item, Written) else Origin(at.file, line_of(items, index, 0) or at.line)
    elif items:
        yield Unknown(items.why if isinstance(items, Unknown) else f"{key} is not a list"), at


def _variables(container: object, data_of: DataOf, at: Origin) -> Iterator[tuple[Text, Text, Origin]]:
    for source, origin in _items(container, "envFrom", at):
        prefix = text_of(child(source, "prefix"))
        kind, reference = ("Secret", "secretRef") if child(source, "secretRef") else ("ConfigMap", "configMapRef")
        data = data_of(kind, dig(source, reference, "name"))
        if isinstance(data, Unknown | OpenMap):
            yield joined([prefix, Unknown("may come from envFrom")]), "", origin
        else:
            yield from ((joined([prefix, name]), text_of(value), origin) for name, value in data.items())
    for entry, origin in _items(container, "env", at):
        name = child(entry, "name")
        if entry is not None:
            yield text_of(name) or Unknown("a variable has no name"), _env_value(entry, data_of), origin


def _env_value(entry: object, data_of: DataOf) -> Text:
    source = child(entry, "valueFrom")
    if not source:
        odd = isinstance(entry, dict) and entry.keys() - {"name", "value", "valueFrom"}
        return Unknown("its entry has keys besides name and value") if odd else text_of(child(entry, "value"))
    for kind, reference in (("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")):
        key = dig(source, reference, "key")
        value = child(data_of(kind, dig(source, reference, "name")), key) if isinstance(key, str) else None
        if isinstance(value, str):
            return value
    return Unknown("comes from valueFrom")


def _expanded(text: Text, env: Mapping[str, Given]) -> Text:
    """With each `$(NAME)` replaced by that variable."""
    pattern = pattern_of(text)
    names = _REFERENCE.findall(pattern)
    if not names:
        return text
    found = {name: env[name].text if name in env else Unknown(f"refers to $({name})") for name in names}
    if len(pattern) + sum(len(pattern_of(found[name])) for name in names) > MAX_EXPANDED:
        return Unknown("is too long to expand")
    return from_pattern(_REFERENCE.sub(lambda match: pattern_of(found[match[1]]), pattern), text, *found.values())


def _arguments(command: list[Given], args: list[Given]) -> list[Given]:
    """The words that follow the program's name, looking inside `sh -c`."""
    words = [*command, *args]
    texts = [pattern_of(word.text) for word in words]
    if not texts or texts[0].rpartition("/")[2] not in _SHELLS:
        return words[1:] if command and isinstance(command[0].text, str) else words
    script = next((words[i + 1] for i in range(1, len(words) - 1) if re.fullmatch(r"-[a-z]*c[a-z]*", texts[i])), None)
    line = pattern_of(script.text).replace("\\\n", " ").strip() if script else "\n"
    try:
        # A script that does more than start the program can set any flag or variable.
        split = [] if re.search(r"[\n;&|`<>()$]", line) else shlex.split(line)
    except ValueError:
        split = []
    if not script or not split or "=" in split[0]:
        return [Given(Unknown("the program is started by a shell script"), words[0].at)]
    return [Given(from_pattern(word, script.text), script.at) for word in split[1:]]
