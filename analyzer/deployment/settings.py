"""The value of each setting in one process: from its flag, else its variable, else the ConfigMap, else its default."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from analyzer.deployment.container import Given, Inputs
from analyzer.deployment.notice import Notice, nearest
from analyzer.deployment.unknown import Origin, Text, Unknown, child, from_pattern, joined, pattern_of, text_of
from analyzer.errors import CallpathError
from analyzer.manifest import go_values
from analyzer.manifest.gate import Subject
from analyzer.manifest.model import Manifest, Setting
from analyzer.manifest.wording import subject_text

Flags = dict[str, list[Given]]
"""Each occurrence of a flag, by setting."""

_FLAG = re.compile(r"--?([^-=][^=]*)(?:=(.*))?", re.DOTALL)


def flags_from_options(options: Sequence[str], manifest: Manifest, strict: bool, notices: list[Notice]) -> Flags:
    """`--flag NAME=VALUE`. NAME may also be a variable, a ConfigMap key or an entry such as `feature-gates.Drift`."""
    names = {name: name for name in manifest.settings}
    names |= {setting.env: name for name, setting in manifest.settings.items() if setting.env}
    names |= _by_flag(manifest.settings)
    flags: Flags = {}
    for option in options:
        flag, equals, text = option.lstrip("-").partition("=")
        at = Origin(f"--flag {flag}")
        if flag not in names:
            notice = _unknown_flag(flag, at, manifest.settings)
            if not flag or (strict and manifest.all_flags_seen):
                raise CallpathError(f"{at}: {notice.message}", notice.hint)
            notices.append(notice)
            continue
        type_name = manifest.settings[names[flag]].type
        if not equals and type_name != "bool":
            raise CallpathError(f"{at} needs a value", f"write --flag {flag}=VALUE")
        if equals and type_name != "list" and go_values.parse(text, type_name) is None:
            raise CallpathError(f"{at}: {text!r} is not a valid {type_name}", _EXAMPLES[type_name])
        flags.setdefault(names[flag], []).append(Given(text if equals else "true", at))
    return flags


_EXAMPLES = {
    "bool": "write true or false",
    "int": "write a whole number",
    "float": "write a number",
    "duration": "write a number with a unit, such as 90s or 1h30m",
}


def resolve(
    manifest: Manifest, inputs: Inputs, overrides: Flags, origins: Mapping[str, Origin], notices: list[Notice]
) -> dict[str, Any]:
    """A value for every setting. `overrides` replace what the container says; `origins` place Helm values."""
    settings = manifest.settings
    flags, hidden = _parse_arguments(inputs.args, settings, notices)
    found = {
        name: overrides.get(name) or flags.get(name) or _fallback(setting, inputs, hidden)
        for name, setting in settings.items()
    }
    values = {}
    for name, setting in settings.items():
        given = found[name]
        if setting.entry_of and not isinstance(given, list) and setting.entry_of[0] in settings:
            parent, key = setting.entry_of
            given = _entry(key, found[parent], settings[parent]) or given
        if isinstance(given, list) and not given[-1].at.line and setting.helm and setting.helm in origins:
            given = [each._replace(at=origins[setting.helm]) for each in given]
        values[name] = _value(name, given, settings, notices)
    return values


def _by_flag(settings: Mapping[str, Setting]) -> dict[str, str]:
    own = {name: setting for name, setting in settings.items() if not setting.entry_of}
    return {flag: name for name, setting in own.items() for flag in (setting.short, setting.flag) if flag}


def _unknown_flag(flag: str, at: Origin, settings: Mapping[str, Setting]) -> Notice:
    close = nearest(flag, _by_flag(settings))
    hint = f"did you mean --{close}?" if close else None
    return Notice("ignored-setting", f"no flag --{flag} was found in this version's source", at, hint)


def _parse_arguments(
    args: Sequence[Given], settings: Mapping[str, Setting], notices: list[Notice]
) -> tuple[Flags, Unknown | None]:
    """The flags that are given, and an Unknown if any other may be."""
    names = _by_flag(settings)
    flags: Flags = {}
    hidden = doubt = None
    started = False
    rest = list(reversed(args))
    while rest and rest[-1].text != "--":
        word, at = rest.pop()
        match = _FLAG.fullmatch(pattern_of(word))
        if isinstance(word, Unknown) and (not match or isinstance(from_pattern(match[1]), Unknown)):
            flags, hidden = {}, Unknown(word.why)
        elif not match:
            # A leading word is a subcommand. At a later one Go's flag package stops reading, and pflag goes on.
            doubt = Unknown(f"follows the stray argument {str(word)[:60]!r}") if started else None
        else:
            started = True
            name = names.get(match[1])
            text = from_pattern(match[2], word) if match[2] is not None else _next_word(settings.get(name or ""), rest)
            if name:
                flags.setdefault(name, []).append(Given(doubt or text, at))
            elif match[1] not in _LOGGING_FLAGS:
                notices.append(_unknown_flag(match[1], at, settings))
    return flags, hidden


# klog and glog register these from outside the program's own source.
_LOGGING_FLAGS = frozenset(
    ("v", "vmodule", "logtostderr", "alsologtostderr", "stderrthreshold", "skip_headers", "skip_log_headers")
) | {"log_dir", "log_file", "log_file_max_size", "log_backtrace_at", "add_dir_header", "one_output"}


def _next_word(setting: Setting | None, rest: list[Given]) -> Text:
    """The value of a flag that was written without `=`."""
    if setting and setting.type == "bool":
        return "true"
    if not rest or (setting is None and pattern_of(rest[-1].text).startswith("-")):
        return Unknown("the flag has no value")
    return rest.pop().text


def _fallback(setting: Setting, inputs: Inputs, hidden: Unknown | None) -> list[Given] | Unknown | None:
    if hidden and (setting.flag or setting.env):
        return hidden
    variable = inputs.variable(setting.env) if setting.env else None
    if isinstance(variable, Unknown):
        return variable
    if variable and variable.text != "":
        return [variable]
    if variable and setting.type in ("string", "list") and setting.default != "":
        # os.LookupEnv takes the empty string, where a test of os.Getenv takes the default.
        return Unknown(f"${setting.env} is set but empty")
    entry = child(inputs.data, setting.config_map_key) if setting.config_map_key else None
    if entry is None or (entry == "" and setting.type != "string"):
        return None
    return [Given(text_of(entry), Origin("the settings ConfigMap"))]


def _entry(key: str, given: list[Given] | Unknown | None, parent: Setting) -> list[Given] | Unknown | None:
    """The entry for `key` in a setting that holds `key=value,...`."""
    if isinstance(given, Unknown):
        return given
    if given is None:
        if parent.default is None:
            return Unknown("the source gives no default")
        given = [Given(text_of(parent.default), Origin("the default"))]
    found: list[Given] | Unknown | None = None
    for text, at in given if parent.type == "list" else given[-1:]:
        for pair in pattern_of(text).split(","):
            name, _, value = (from_pattern(part.strip(), text) for part in pair.partition("="))
            if isinstance(name, Unknown):
                found = Unknown(name.why)
            elif name == key:
                found = [Given(value, at)]
    return found


def _value(
    name: str, given: list[Given] | Unknown | None, settings: Mapping[str, Setting], notices: list[Notice]
) -> Any:
    setting = settings[name]
    if isinstance(given, Unknown):
        return given
    if given is None:
        if setting.default is None:
            return Unknown("the source gives no default")
        return (
            _list([text_of(setting.default)] if setting.default else []) if setting.type == "list" else setting.default
        )
    if setting.type == "list":
        return _list([each.text for each in given])
    text, at = given[-1]
    if isinstance(text, Unknown):
        return text if setting.type == "string" else Unknown(text.why)
    value = go_values.parse(text, setting.type)
    if value is None:
        problem = f"is not a valid {setting.type}"
        message = f"{subject_text(Subject(setting=name), settings)} {problem}, so it counts as unknown"
        notices.append(Notice("unknown-value", message, at, _EXAMPLES[setting.type]))
        return Unknown(problem)
    return value


def _list(texts: list[Text]) -> tuple[Text, ...] | Unknown:
    """Some list flags split at commas and some do not, so the elements of both readings are kept."""
    whole = joined(texts)
    if texts and not (whole.is_set if isinstance(whole, Unknown) else whole):
        return Unknown(whole.why if isinstance(whole, Unknown) else "is given as empty text")
    pieces = [from_pattern(piece, text) for text in texts for piece in pattern_of(text).split(",")]
    return tuple(dict.fromkeys([*texts, *pieces]))
