"""`callpath needs` as text, Markdown and JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from analyzer.deployment.model import Deployment
from analyzer.deployment.needs import Need
from analyzer.manifest.model import SCHEMA_VERSION, STARTUP, Manifest, Use
from analyzer.manifest.wording import gate_text, subject_text
from analyzer.render.columns import labelled, wrapped
from analyzer.render.style import Style
from analyzer.render.templates import render_template

_NAMES_SHOWN = 6
_EFFECT_LOOKS = {"crash": ("red", "bold"), "not-ready": ("red",), "retries": ("yellow",), "stops": ("magenta",)}


class Row(NamedTuple):
    """A needed action, with why it is needed or what that depends on."""

    action: str
    worst: Use | None
    why: str


class View(NamedTuple):
    title: str
    inputs: list[tuple[str, str]]
    required: list[Row]
    depends: list[Row]
    latent: list[Need]


def needs_json(deployment: Deployment, found: Mapping[str, Need]) -> str:
    manifest = deployment.manifest
    result = {
        "schema_version": SCHEMA_VERSION,
        "generator": manifest.generator,
        "source": manifest.source,
        "actions": {name: _need_json(need, manifest) for name, need in found.items()},
        "warnings": [
            {"kind": each.kind, "file": each.at.file, "line": each.at.line, "message": each.message, "hint": each.hint}
            for each in deployment.warnings
        ],
        "notes": manifest.notes,
        "gaps": manifest.gaps,
    }
    return json.dumps(msgspec.to_builtins(result), indent=2) + "\n"


def _need_json(need: Need, manifest: Manifest) -> dict[str, object]:
    return {
        "need": need.need,
        "gate": {"text": manifest.actions[need.action].gate.text},
        "on_denied": need.on_denied,
        "uses": [_use_json(use) for use in need.uses],
        "implied_by": list(dict.fromkeys(each.action for each in need.implied_by)),
        "depends_on": [{"subject": subject, "why": why} for subject, why in _open_subjects(need, manifest).items()],
        "switched_on_by": [
            {"text": each.text, "uses": [_use_json(use) for use in each.uses]} for each in need.switches
        ],
        "assumptions": [{"name": each.name, "reason": each.reason, "at": each.at} for each in need.verdict.assumptions],
    }


def _use_json(use: Use) -> dict[str, object]:
    return {"root": use.root, "site": use.site, "on_denied": use.on_denied, "interval_seconds": use.interval_seconds}


def needs_markdown(deployment: Deployment, found: Mapping[str, Need]) -> str:
    view = _view(deployment, found)
    return render_template(
        "needs.md.j2",
        view=view,
        deployment=deployment,
        manifest=deployment.manifest,
        failure=failure,
        gate_text=gate_text,
    )


def needs_text(deployment: Deployment, found: Mapping[str, Need], style: Style) -> str:
    manifest = deployment.manifest
    view = _view(deployment, found)
    lines = [style(view.title, "bold"), *labelled(view.inputs, "  ", style)]
    width = max((len(row.action) for row in (*view.required, *view.depends)), default=0)
    for heading, column, rows in (("Required", "BECAUSE", view.required), ("Depends", "ON", view.depends)):
        if rows:
            lines += ["", style(f"{heading} ({len(rows)})", "bold"), *_table(rows, column, width, style)]
    if view.latent:
        lines += ["", style(f"Latent ({len(view.latent)})", "bold")]
        for need in view.latent:
            lines += [f"  {style(need.action, 'cyan')}", *labelled(list(_latent(need, manifest)), "    ", style)]
    gaps = [f"{gap.at}: {gap.reason}" for gap in manifest.gaps]
    for heading, items in (("Notes", manifest.notes), ("Gaps: these could hide calls, even of latent actions", gaps)):
        if items:
            lines += ["", style(heading, "bold"), *(line for item in items for line in wrapped("  - ", 4, item))]
    return "\n".join(lines) + "\n"


def _view(deployment: Deployment, found: Mapping[str, Need]) -> View:
    manifest = deployment.manifest
    source = manifest.source
    rows: dict[str, list[Row]] = {"required": [], "depends": []}
    for need in found.values():
        if need.needed:
            rows[need.need].append(Row(need.action, next(iter(need.failing), None), _why(need, manifest)))
    latent = [need for need in found.values() if not need.needed]
    name, ref = source.target or source.main, source.ref or ""
    program = ref if ref.startswith(name) else f"{name} {ref}".strip()
    counts = f"{len(rows['required'])} required, {len(rows['depends'])} depending on what was not given"
    counts = counts if rows["depends"] else counts.partition(",")[0]
    title = f"{program}: {counts}, {len(latent)} latent"
    return View(title, list(input_lines(deployment)), rows["required"], rows["depends"], latent)


def input_lines(deployment: Deployment) -> Iterator[tuple[str, str]]:
    sources = "; ".join(dict.fromkeys(process.source for process in deployment.processes))
    yield "settings", sources or "not given (use -c, --set, --flag or --defaults)"
    for name, kind in sorted(deployment.manifest.kinds.items()):
        names = list(dict.fromkeys(each.name or str(each.at) for each in deployment.resources(name)))
        if names:
            more = len(names) - _NAMES_SHOWN
            yield name, ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
        elif not kind.created_by_program:
            yield name, "not given"


def _why(need: Need, manifest: Manifest) -> str:
    if need.need == "depends":
        subjects = _open_subjects(need, manifest).items()
        return ", ".join(subject if why == "not given" else f"{subject} ({why})" for subject, why in subjects)
    gate = gate_text([need.because], manifest.settings)
    if need.uses or not need.implied_by:
        return gate
    implied = "implied by " + ", ".join(dict.fromkeys(each.action for each in need.implied_by))
    return f"{implied}, as {gate}" if need.because else implied


def _open_subjects(need: Need, manifest: Manifest) -> dict[str, str]:
    subjects = {subject_text(each.atom.subject, manifest.settings): each.why for each in need.verdict.open}
    inside = tuple(subject + step for subject in subjects for step in ".[")
    return {subject: why for subject, why in subjects.items() if not subject.startswith(inside)}


def _latent(need: Need, manifest: Manifest) -> Iterator[tuple[str, str]]:
    for index, switch in enumerate(need.switches):
        yield "or once" if index else "needed once", switch.text
        if switch.provided:
            yield "while", gate_text([switch.provided], manifest.settings)
        if switch.uses:
            yield "if denied", f"{failure(switch.uses[0])} ({switch.uses[0].on_denied.at})"
    if not need.switches:
        yield "needed", "never, in this version"
    for assumption in need.verdict.assumptions:
        yield "assuming", assumption.reason


def failure(use: Use) -> str:
    """What the operator sees when this call is denied."""
    denial = use.on_denied
    root = "start-up" if use.root == STARTUP else use.root.rpartition("/")[2]
    symptoms = {
        "crash": "the process exits" + (" at start-up" if use.root == STARTUP else f" in {root}"),
        "not-ready": f"{denial.kind or 'a resource'} never reaches {denial.condition or 'readiness'}",
        "retries": f"{root} fails and tries again",
        "stops": f"{root} stops until the next restart",
        "tolerated": f"{root} carries on without it",
        "unknown": f"what {root} then does was not determined",
    }
    return f"{denial.effect}: {symptoms[denial.effect]}"


def _table(rows: Sequence[Row], column: str, width: int, style: Style) -> Iterator[str]:
    yield style(f"  {'ACTION':{width}}  IF DENIED  {column}", "dim")
    for row in rows:
        effect = row.worst.on_denied.effect if row.worst else "unknown"
        start = f"  {style(f'{row.action:{width}}', 'cyan')}  {style(f'{effect:9}', *_EFFECT_LOOKS.get(effect, ()))}  "
        yield from wrapped(start, width + 15, row.why)
