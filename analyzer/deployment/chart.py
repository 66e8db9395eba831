"""Read a version's Helm chart, without running Helm, into the rules that the manifest stores.

The program's container is the one whose rules name the most settings, and likewise its ConfigMap.

It errs toward unknown: a chart that cannot be read gives rules under which no setting is known.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace

from analyzer.deployment.helm.compiler import Compiler, calls_in, overlap, unknown
from analyzer.deployment.helm.render import render
from analyzer.deployment.helm.rules import config_map_rules, container_rules
from analyzer.deployment.helm.syntax import TemplateError, parse_template
from analyzer.deployment.helm.values import Layer, assigned
from analyzer.deployment.unknown import Origin, child, dig
from analyzer.documents import decode_text, line_of, parse_documents
from analyzer.errors import CallpathError
from analyzer.manifest.chart import Call, Chart, Expression, Rule, Section
from analyzer.manifest.location import Location
from analyzer.manifest.model import Setting
from analyzer.source.workspace import Tree
from analyzer.targets.profile import Profile

_VALUE_PATH = re.compile(r"\.Values\b((?:\.\w+)*)")
_WORTH_COMPILING = re.compile(r"^\s*containers:|^kind:\s*\W?ConfigMap\b", re.MULTILINE)


def read_chart(tree: Tree, profile: Profile, settings: dict[str, Setting]) -> tuple[Chart | None, dict[str, Setting]]:
    """The chart, if the profile names one that exists, and the settings with their Helm paths."""
    path = next((path for path in profile.chart if f"{path}/Chart.yaml" in tree.files(path)), None)
    if path is None:
        return None, settings
    try:
        return _read(tree, path, settings)
    except (CallpathError, TemplateError, RecursionError):
        rules = (_unread("args"), _unread("env"), _unread("data"))
        return Chart(path, path.rpartition("/")[2], rules, reads=("",)), settings


def _read(tree: Tree, path: str, settings: dict[str, Setting]) -> tuple[Chart, dict[str, Setting]]:
    metadata, defaults = (_load(tree, path, name) for name in ("Chart.yaml", "values.yaml"))
    name = str(metadata.get("name") or path.rpartition("/")[2])
    sources = [decode_text(tree.read(file), file) for file in tree.walk(f"{path}/templates")]
    chart = replace(_compile(path, name, sources, settings), defaults=defaults)
    paths = _helm_paths(chart, settings)
    reads = {found[1:] for source in sources for found in _VALUE_PATH.findall(source)}
    reads |= {found[1:] for found in _VALUE_PATH.findall(str(defaults))}
    for root in _flattened_roots(chart):
        # The chart passes all of these on, but only some mean anything to the program.
        leaves = Layer(dig(defaults, *root), Origin(path), root).leaves()
        reads = reads - {".".join(root)} | {".".join(leaf) for leaf, _ in leaves} | set(paths.values())
    dependencies = metadata.get("dependencies") or []
    reads |= {str(child(each, "alias") or child(each, "name")) for each in dependencies}
    chart = replace(chart, defaults=_pruned(defaults, chart), reads=tuple(sorted(reads)))
    mapped = {
        key: replace(settings[key], helm=helm, helm_at=_place(tree, path, defaults, helm))
        for key, helm in paths.items()
    }
    return chart, settings | mapped


def _place(tree: Tree, path: str, defaults: dict[str, Any], helm: str) -> Location | None:
    *outer, key = helm.split(".")
    values = dig(defaults, *outer)
    return (
        tree.location(f"{path}/values.yaml", line_of(values, key))
        if isinstance(values, dict) and key in values
        else None
    )


def _load(tree: Tree, path: str, name: str) -> dict[str, Any]:
    file = f"{path}/{name}"
    documents = parse_documents(decode_text(tree.read(file), file), file) if file in tree.files(path) else []
    return documents[0] if documents and isinstance(documents[0], dict) else {}


def _unread(section: Section) -> Rule:
    return Rule(section, unknown("a template that could not be read"), many=True)


def _compile(path: str, name: str, sources: Sequence[str], settings: Mapping[str, Setting]) -> Chart:
    parsed = [parse_template(source) for source in sources if "define" in source or _WORTH_COMPILING.search(source)]
    compiler = Compiler(name, [node for nodes in parsed for node in nodes])
    templates = [compiler.compile(nodes) for nodes in parsed]

    def settings_named(rules: Sequence[Rule]) -> int:
        return sum(any(_value_for(setting, rule) is not None for rule in rules) for setting in settings.values())

    containers = [rules for template in templates for rules in container_rules(template)]
    rules = max(containers, key=settings_named, default=[_unread("args"), _unread("env")])
    chart = Chart(path, name, tuple(rules), compiler.helpers)
    if any(setting.config_map_key for setting in settings.values()):
        options = [
            replace(chart, rules=(*rules, *data), config_map=config_map)
            for template in templates
            for config_map, data in config_map_rules(template)
        ]
        fed = [(len(_data_paths(option, settings)), option) for option in options]
        count, best = max(fed, key=lambda pair: pair[0], default=(0, chart))
        chart = best if count else replace(chart, rules=(*rules, _unread("data")))
    used = any(call.op == "helper" for call in calls_in(_expressions(chart)))
    return chart if used else replace(chart, helpers={})


def _expressions(chart: Chart) -> list[Expression]:
    return [expression for rule in chart.rules for expression in (rule.name, rule.value, *rule.when)]


def _paths_in(expressions: Sequence[Expression]) -> list[tuple[str, ...]]:
    return [tuple(map(str, call.args)) for call in calls_in(expressions) if call.op == "values"]


def _pruned(defaults: dict[str, Any], chart: Chart) -> dict[str, Any]:
    paths = _paths_in(_expressions(chart))

    def keep(value: Any, path: tuple[str, ...]) -> Any:
        if not isinstance(value, dict):
            return [keep(item, path) for item in value] if isinstance(value, list) else to_builtins(value)
        wanted = (key for key in value if any(overlap((*path, key), read) for read in paths))
        return {key: keep(value[key], (*path, key)) for key in wanted}

    kept: dict[str, Any] = keep(defaults, ())
    return kept


def _helm_paths(chart: Chart, settings: Mapping[str, Setting]) -> dict[str, str]:
    """The value that sets each setting. Of several spellings, the one in values.yaml is the current one."""
    paths = _data_paths(chart, settings)
    for key, setting in settings.items():
        parent = settings.get(setting.entry_of[0]) if setting.entry_of else None
        found = [path for rule in chart.rules for path in _paths_for(setting, parent, rule)]
        if found:
            paths[key] = ".".join(next((path for path in found if _has(chart.defaults, path)), found[0]))
    return paths


def _has(values: object, path: tuple[str, ...]) -> bool:
    parent = dig(values, *path[:-1])
    return isinstance(parent, dict) and path[-1] in parent


def _value_for(setting: Setting, rule: Rule) -> Sequence[Expression] | None:
    """The pieces of the text that the rule gives to the setting, if it gives any."""
    pieces = rule.value.args if isinstance(rule.value, Call) and rule.value.op == "text" else (rule.value,)
    if rule.name is not None:
        return pieces if rule.name == (setting.env if rule.section == "env" else setting.config_map_key) else None
    if setting.flag and pieces and pieces[0] in (f"--{setting.flag}=", f"-{setting.flag}="):
        return pieces[1:]
    return None


def _paths_for(setting: Setting, parent: Setting | None, rule: Rule) -> list[tuple[str, ...]]:
    own = _value_for(setting, rule)
    if own and len(own) == 1 and not any(call.op == "unknown" for call in calls_in(own)):
        return [path for path in _paths_in(own) if path]
    pieces = _value_for(parent, rule) if parent else None
    if not pieces or not setting.entry_of:
        return []
    key = setting.entry_of[1]
    for label, value in pairwise(pieces):
        if isinstance(label, str) and label.rpartition(",")[2].strip() == f"{key}=":
            return [path for path in _paths_in([value]) if path]
    maps = [call.args[0] for call in calls_in(pieces) if call.op == "each"]
    return [(*path, key) for path in _paths_in(maps)]


def _flattened_roots(chart: Chart) -> Iterator[tuple[str, ...]]:
    yield from (
        path for rule in chart.rules if rule.section == "data" and rule.many for path in _paths_in([rule.value])
    )


def _data_paths(chart: Chart, settings: Mapping[str, Setting]) -> dict[str, str]:
    """The value behind each ConfigMap key: named by a rule, or found by trying the key as a path in a flattened map."""
    keys = {name: setting.config_map_key for name, setting in settings.items() if setting.config_map_key}
    paths = {}
    for name in keys:
        found = (
            path for rule in chart.rules if rule.section == "data" for path in _paths_for(settings[name], None, rule)
        )
        with suppress(StopIteration):
            paths[name] = ".".join(next(found))
    for root in _flattened_roots(chart):
        probe: Any = {}
        for key in keys.values():
            probe = assigned(probe, (*root, *key.split(".")), "probe")
        _, data = render(chart, probe)
        paths |= {name: ".".join((*root, key)) for name, key in keys.items() if "probe" in str(data.get(key))}
    return paths
