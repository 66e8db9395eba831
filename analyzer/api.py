"""callpath as a library. The command line's `explain`, `diff`, `history` and `report` are these functions.

A version is anything that the command line takes as VERSION. Bad input raises `CallpathError`. Each function imports
what it needs when it is called, so that a repeated question stays quick.
"""

import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from analyzer.deployment import needs as _needs
from analyzer.errors import CallpathError, CallpathWarning
from analyzer.evidence.explanation import Explanation, full_name, spelled, unknown_action
from analyzer.evidence.history import History, history_of, in_order
from analyzer.evidence.inputs import Config, Policy
from analyzer.evidence.quotes import quotes_of
from analyzer.evidence.upgrade import Side, Upgrade
from analyzer.manifest.calls import Call, fold
from analyzer.manifest.compare import compare
from analyzer.manifest.model import Manifest
from analyzer.pipeline import manifests
from analyzer.pipeline.selection import Selection, is_directory, is_range, is_stored
from analyzer.render.document import as_markdown
from analyzer.render.style import Style
from analyzer.render.terminal import WIDTH, as_text

if TYPE_CHECKING:
    from analyzer.evidence.security import SecurityReview
    from analyzer.iam.findings import Review

    Result = Explanation | Upgrade | History | SecurityReview

Version = str | Path
"""A `Path` is always a stored manifest or a directory."""

Format = Literal["text", "markdown", "json", "html"]

_DEFAULT_PROGRAM, _NO_CONFIG, _PLAIN = Selection(), Config(), Style()


def get_manifest(version: Version, *, program: Selection = _DEFAULT_PROGRAM) -> Manifest:
    """The permission manifest of one version."""
    return manifests.get_manifest(_named(version), program)


def explain(
    version: Version, action: str, *, every_path: bool = False, program: Selection = _DEFAULT_PROGRAM
) -> Explanation:
    """Why a version needs an action, in any letter case. Roots that share a call are folded, unless `every_path`."""
    manifest = get_manifest(version, program=program)
    name = spelled(action, list(manifest.actions))
    if name is None:
        raise unknown_action(action, list(manifest.actions), full_name(manifest), bool(manifest.gaps))
    uses = manifest.actions[name].uses
    calls = [Call(use, ()) for call in fold(uses) for use in call.uses] if every_path else fold(uses)
    return Explanation(manifest, name, calls, quotes_of(manifest, uses, program, _named(version)))


def needs(
    version: Version, config: Config = _NO_CONFIG, *, program: Selection = _DEFAULT_PROGRAM
) -> dict[str, _needs.Need]:
    """For each action, whether one deployment needs it."""
    return _warned(_side(version, get_manifest(version, program=program), config, None)).needs


def check(
    version: Version, policy: Policy, config: Config = _NO_CONFIG, *, program: Selection = _DEFAULT_PROGRAM
) -> "Review":
    """What is wrong with a policy, for one deployment."""
    return policy.review(config.deployment(get_manifest(version, program=program)))


def diff(
    old: Version,
    new: Version,
    config: Config = _NO_CONFIG,
    policy: Policy | None = None,
    *,
    program: Selection = _DEFAULT_PROGRAM,
) -> Upgrade:
    """What an upgrade changes. Between tags, releases in between are analysed too, to date each new action."""
    names = _named(old), _named(new)
    before, after = _pair(*names, program)
    sides = _side(old, before, config, policy, strict=False), _warned(_side(new, after, config, policy))
    if sides[0].version == sides[1].version:
        sides = sides[0]._replace(version=names[0]), sides[1]._replace(version=names[1])
    upgrade = Upgrade(*sides, compare(before, after), {}, {})
    if upgrade.comparison.added and not all(is_stored(name) or is_directory(name) for name in names):
        from analyzer.evidence.dating import introductions

        upgrade = upgrade._replace(introduced=introductions(before, after, upgrade.comparison.added, program))
    told = sorted({*upgrade.newly_needed, *upgrade.latent, *upgrade.switched_on})
    uses = [use for name in told for use in after.actions[name].uses]
    return upgrade._replace(quotes=quotes_of(after, uses, program, names[1]))


def history(*versions: Version, action: str | None = None, program: Selection = _DEFAULT_PROGRAM) -> History:
    """Actions by version, over versions, ranges and directories of manifests; by default, over every release."""
    names = (
        in_order([_named(version) for version in versions]) if versions else manifests.releases_between("", "", program)
    )
    found = history_of(manifests.get_outcomes(names, program))
    if action is None:
        return found
    name = spelled(action, list(found.actions))
    if name is None:
        raise unknown_action(action, list(found.actions), f"these versions of {found.program}", bool(found.gaps))
    return found.only(name)


def report(
    version: Version,
    config: Config = _NO_CONFIG,
    policy: Policy | None = None,
    *,
    program: Selection = _DEFAULT_PROGRAM,
) -> "SecurityReview":
    """What a security reviewer must know of one version."""
    from analyzer.evidence.security import SecurityReview, excerpts_of

    manifest, name = get_manifest(version, program=program), _named(version)
    side = _warned(_side(version, manifest, config, policy))
    uses = [use for action in manifest.actions.values() for use in action.uses]
    return SecurityReview(side, quotes_of(manifest, uses, program, name), excerpts_of(manifest, program, name))


def formatted(
    result: "Result",
    format: Format = "markdown",
    *,
    style: Style = _PLAIN,
    width: int = WIDTH,
) -> str:
    """A result as its command prints it. `style` and `width` are for text."""
    if isinstance(result, Explanation) and format in ("text", "markdown"):
        from analyzer.render.explain import explanation_blocks

        blocks = explanation_blocks(result)
    elif isinstance(result, Upgrade) and format == "json":
        from analyzer.render.diff_json import diff_json

        return diff_json(result)
    elif isinstance(result, Upgrade) and format in ("text", "markdown"):
        from analyzer.render.diff import diff_markdown, upgrade_blocks

        if format == "markdown":
            return diff_markdown(result)
        blocks, width = upgrade_blocks(result, narrow=True), sys.maxsize if result.is_uneventful else width
    elif isinstance(result, History) and format in ("text", "markdown", "json"):
        from analyzer.render.history import history_blocks, history_json

        if format == "json":
            return history_json(result)
        blocks = history_blocks(result, grid=format == "text")
    elif not isinstance(result, Explanation | Upgrade | History) and format in ("html", "markdown"):
        from analyzer.render.report import report_html, report_markdown

        return report_html(result) if format == "html" else report_markdown(result)
    else:
        raise ValueError(f"{type(result).__name__} has no {format} format")
    return (
        as_text(blocks, style, width, whole_paths=isinstance(result, Explanation))
        if format == "text"
        else as_markdown(blocks)
    )


def _named(version: Version) -> str:
    return version if isinstance(version, str) else os.path.join(".", version)


def _pair(old: str, new: str, program: Selection) -> tuple[Manifest, Manifest]:
    """Two versions of a repository share one look at it, and are analysed side by side."""
    if any(is_stored(name) or is_range(name) for name in (old, new)):
        return manifests.get_manifest(old, program), manifests.get_manifest(new, program)
    found = []
    for _, manifest, error in manifests.get_outcomes([old, new], program):
        if manifest is None:
            raise error or CallpathError("no manifest")
        found.append(manifest)
    return found[0], found[-1]


def _side(version: Version, manifest: Manifest, config: Config, policy: Policy | None, *, strict: bool = True) -> Side:
    deployment = config.deployment(manifest, strict=strict)
    review = policy.review(deployment) if policy else None
    return Side(manifest.source.ref or _named(version), deployment, _needs.needs(manifest, deployment), review)


def _warned(side: Side) -> Side:
    for notice in side.deployment.warnings:
        warnings.warn(CallpathWarning(str(notice)), stacklevel=3)
    return side
