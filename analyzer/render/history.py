"""`callpath history`"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from analyzer.evidence.history import History, Step, minor_of
from analyzer.manifest.model import SCHEMA_VERSION
from analyzer.manifest.store import dump_json
from analyzer.render.changes import details, headlines, merged
from analyzer.render.document import (
    Block,
    Bullets,
    Fact,
    Facts,
    Heading,
    Line,
    Listing,
    Paragraph,
    Table,
    code,
    codes,
    counted,
)
from analyzer.render.facts import Teller

_ALL, _SOME, _NONE = "█", "▒", "·"
_MAX_COLUMNS = 60


def history_json(history: History) -> str:
    actions: dict[str, dict[str, list[object]]] = {
        name: {"versions": [*versions], "changes": []} for name, versions in history.actions.items()
    }
    for step in history.steps:
        for change in step.comparison.changed:
            effects = dict(zip(("old", "new"), change.effects, strict=True))
            gate = {"text": step.new.actions[change.action].gate.text}
            entry = {"version": step.version, "what": change.what, "gate": gate, "on_denied": effects}
            actions[change.action]["changes"].append(entry)
    result = {
        "schema_version": SCHEMA_VERSION,
        "program": history.program,
        "versions": history.versions,
        "actions": actions,
        "skipped": {version: error.message for version, error in history.skipped.items()},
        "gaps": history.gaps,
    }
    return dump_json(result).decode()


def history_blocks(history: History, *, grid: bool) -> list[Block]:
    versions = history.versions
    span = f"{counted(len(versions), 'version')}, {versions[0]} to {versions[-1]}" if versions[1:] else versions[0]
    subject: Line = [code(history.action), " in "] if history.action else []
    blocks: list[Block] = [Heading(2, [*subject, f"{history.program}: {span}"])]
    if history.action:
        blocks.append(Paragraph([f"Needed by {_stretches(history, history.action)}."]))
    elif grid:
        blocks += _grid(history)
    else:
        blocks.append(Table(["Action", "Versions"], [[[code(n)], [_stretches(history, n)]] for n in history.actions]))
    steps = [Fact(step.version, [], lines) for step in history.steps if (lines := list(_lines(step, history)))]
    if steps:
        blocks += [Heading(3, ["Changes, each from the version before"]), Facts(steps)]
    if history.skipped:
        lines = [[f"{version}: {error.message}"] for version, error in history.skipped.items()]
        blocks += [Heading(3, ["Versions without a manifest"]), Bullets(lines)]
    if history.gaps:
        advice = f"Gaps could hide calls in {_ranges(versions, list(history.gaps))}."
        blocks += [Heading(3, ["Gaps"]), Paragraph([advice])]
    return blocks


def _grid(history: History) -> list[Block]:
    """A column for each minor version, or for each version while they are few."""
    versions = history.versions
    columns, unit = [[version] for version in versions], "version"
    if len(versions) > _MAX_COLUMNS:
        columns, unit = [list(group) for _, group in groupby(versions, minor_of)], "minor version"
    width = max(map(len, history.actions), default=0) + 2
    ruler = ""
    for index, column in enumerate(columns):
        label = minor_of(column[0]) if unit != "version" else column[0]
        is_first = not index or unit != "version" or minor_of(column[0]) != minor_of(columns[index - 1][0])
        if is_first and (not index or len(ruler) + 1 < index):
            ruler = f"{ruler:{index}}╷{label}"
    lines = [" " * width + ruler]
    for name, having in history.actions.items():
        present = set(having)
        marks = "".join(_ALL if present >= set(c) else _SOME if present & set(c) else _NONE for c in columns)
        lines.append(f"{name:{width}}{marks}  {_stretches(history, name)}")
    legend = f"A column is one {unit}: {_ALL} needs the action, {_NONE} does not"
    return [Listing(lines), Paragraph([legend + (f", {_SOME} some of its patches do." if unit != "version" else ".")])]


def _stretches(history: History, action: str) -> str:
    return _ranges(history.versions, history.actions[action])


def _ranges(versions: Sequence[str], chosen: Sequence[str]) -> str:
    if len(chosen) == len(versions):
        return "every version"
    runs = [list(run) for is_chosen, run in groupby(versions, set(chosen).__contains__) if is_chosen]
    return ", ".join(
        f"{run[0]} on" if run[-1] == versions[-1] else f"{run[0]} to {run[-1]}" if run[1:] else run[0] for run in runs
    )


def _lines(step: Step, history: History) -> Iterator[Line]:
    """Actions that changed in the same way share a line. Changes to single roots are shown only for one action."""
    old, new, comparison = Teller(step.old), Teller(step.new), step.comparison
    for name in comparison.added:
        gate = new.when(step.new.actions[name].gate)
        yield ["adds ", code(name), ": needed ", *gate, "; if denied, ", new.worst(name)]
    if comparison.removed:
        yield ["removes ", *codes(comparison.removed)]
    if history.action:
        yield from (line for c in comparison.changed for line in (*headlines(c, old, new), *details(c, old, new)))
    else:
        yield from merged(
            (change.action, line) for change in comparison.changed for line in headlines(change, old, new)
        )
