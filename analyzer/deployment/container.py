"""What a container hands to its program: arguments, environment variables and ConfigMap data."""

import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from analyzer.deployment.unknown import (
    MAX_TEXT,
    OpenMap,
    Origin,
    Text,
    Unknown,
    child,
    dig,
    from_pattern,
    pattern_of,
    text_of,
)
from analyzer.documents import line_of

DataOf = Callable[[str, object], Any]
"""The data of the ConfigMap or Secret of a given kind and name, or an Unknown if it is not among the user's files."""

_SHELLS = ("sh", "bash", "ash", "dash")
_REFERENCE = re.compile(r"\$\(([\w.-]+)\)")


class Given(NamedTuple):
    text: Text
    at: Origin


class Inputs(NamedTuple):
    args: tuple[Given, ...] = ()
    env: dict[str, Given] = {}  # noqa: RUF012 - never changed in place
    hidden_env: tuple[tuple[str, Unknown], ...] = ()
    """Name prefixes of variables that may be set though `env` lacks them."""
    data: Any = None
    """The settings ConfigMap's data."""

    def variable(self, name: str) -> Given | Unknown | None:
        hidden = (unknown for prefix, unknown in self.hidden_env if name.startswith(prefix))
        return self.env.get(name) or next(hidden, None)


def inputs_of(container: object, data: object, data_of: DataOf, at: Origin) -> Inputs:
    """As the kubelet builds them: `envFrom` in order, then `env` in order, with later names replacing earlier ones."""
    inputs = Inputs(data=data)
    for source, origin in _items(container, "envFrom", at):
        inputs = _with_env_from(inputs, source, data_of, origin)
    for entry, origin in _items(container, "env", at):
        name = text_of(child(entry, "name"))
        if isinstance(name, Unknown):
            inputs = _hiding(inputs, "", name)
        else:
            value = _expanded(_env_value(entry, data_of), inputs)
            inputs = inputs._replace(env=inputs.env | {name: Given(value, origin)})
    command, args = (
        [Given(_expanded(text_of(word), inputs), origin) for word, origin in _items(container, key, at)]
        for key in ("command", "args")
    )
    return inputs._replace(args=tuple(_arguments(command, args)))


def _items(container: object, key: str, at: Origin) -> Iterator[tuple[Any, Origin]]:
    items = child(container, key)
    if isinstance(items, list):
        for index, item in enumerate(items):
            yield item, Origin(at.file, line_of(items, index, 0) or at.line)
    elif items:
        yield Unknown(items.why if isinstance(items, Unknown) else f"{key} is not a list"), at


def _with_env_from(inputs: Inputs, source: object, data_of: DataOf, at: Origin) -> Inputs:
    prefix = text_of(child(source, "prefix"))
    kind, reference = ("Secret", "secretRef") if child(source, "secretRef") else ("ConfigMap", "configMapRef")
    data = data_of(kind, dig(source, reference, "name"))
    if isinstance(prefix, Unknown) or isinstance(data, Unknown | OpenMap):
        return _hiding(inputs, prefix if isinstance(prefix, str) else "", Unknown("may come from envFrom"))
    return inputs._replace(env=inputs.env | {prefix + name: Given(text_of(data[name]), at) for name in data})


def _hiding(inputs: Inputs, prefix: str, unknown: Unknown) -> Inputs:
    kept = {name: given for name, given in inputs.env.items() if not name.startswith(prefix)}
    return inputs._replace(env=kept, hidden_env=(*inputs.hidden_env, (prefix, Unknown(unknown.why))))


def _env_value(entry: object, data_of: DataOf) -> Text:
    source = child(entry, "valueFrom")
    if not source:
        return text_of(child(entry, "value"))
    for kind, reference in (("ConfigMap", "configMapKeyRef"), ("Secret", "secretKeyRef")):
        key = dig(source, reference, "key")
        value = child(data_of(kind, dig(source, reference, "name")), key) if isinstance(key, str) else None
        if isinstance(value, str):
            return value
    return Unknown("comes from valueFrom")


def _expanded(text: Text, inputs: Inputs) -> Text:
    """With each `$(NAME)` replaced by that variable."""
    pattern = pattern_of(text)
    names = _REFERENCE.findall(pattern)
    if not names:
        return text
    found = {name: inputs.env[name].text if name in inputs.env else Unknown(f"refers to $({name})") for name in names}
    if len(pattern) + sum(len(pattern_of(found[name])) for name in names) > MAX_TEXT:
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
