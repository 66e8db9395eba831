"""Run the analysis stages on one version, and put their results together as a manifest."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from analyzer import __version__
from analyzer.aws.implied import account_notes
from analyzer.aws.operations import iamdata_version
from analyzer.deployment.crds import read_crds
from analyzer.errors import CallpathError
from analyzer.gates.logic import SECOND, Formula, Logic, bits
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.simplify import Gates
from analyzer.gates.walk import Walk
from analyzer.golang.program import Program
from analyzer.graph import sdk
from analyzer.graph.callgraph import CallGraph
from analyzer.manifest.gate import Subject
from analyzer.manifest.model import SCHEMA_VERSION, Generator, Kind, Manifest, Setting
from analyzer.pipeline.aside import aside
from analyzer.pipeline.assemble_assumptions import assumptions_of
from analyzer.pipeline.assemble_denials import consequences_of
from analyzer.pipeline.assemble_requests import Described, describe_requests
from analyzer.pipeline.assemble_uses import Uses
from analyzer.pipeline.drafts import drafts_of
from analyzer.source.workspace import Workspace
from analyzer.targets.profile import Profile


def assemble(program: Program, workspace: Workspace, profile: Profile, may_fork: bool = False) -> Manifest:
    graph = CallGraph(program)
    logic = Logic()
    evaluator = SettingsEvaluator(graph, logic, profile.creates)
    walk = Walk(evaluator)
    drafts = drafts_of(walk.reaches, logic)
    with aside(lambda: consequences_of(drafts, evaluator, walk), may_fork) as traced:
        # Late, since this half has time to spare.
        from analyzer.deployment.chart import read_chart
        from analyzer.iam.read.published import read_published

        described = describe_requests(walk.reaches, evaluator)
        mentioned = {*_subjects(logic, (reach.gate for reach in walk.reaches.values())), *described.subjects}
        declared = _settings(described.settings | evaluator.settings, profile, mentioned)
        chart, settings = read_chart(workspace.tree, profile, declared)
        kinds = {subject.kind.removesuffix(SECOND) for subject in mentioned if subject.kind}
        kinds |= {atom.subject.kind for fact in profile.assumptions for term in fact.only_if for atom in term}
        versions = {kind: version for kind, version in sorted(_versions(evaluator, described).items()) if kind in kinds}
        crds = read_crds(workspace.tree, profile, versions)
        gates = Gates(
            logic, settings, lambda it: it.kind in crds and not it.part and it.path in crds[it.kind].always_set
        )
        consequences = traced()
    uses = Uses(drafts, evaluator, gates)
    actions, roots = uses.actions(described.requests, consequences), uses.roots(walk)
    if not actions and not graph.gaps and profile.name:
        raise CallpathError(f"no AWS call is reachable from {workspace.source.main}", "check the target's profile")
    return Manifest(
        SCHEMA_VERSION,
        Generator(__version__, iamdata_version()),
        workspace.source,
        actions,
        tuple(graph.gaps),
        roots,
        settings,
        _all_flags_seen(evaluator),
        {
            kind: Kind(crd.api_version if crd else None, kind in profile.creates, crd.defaults if crd else ())
            for kind, crd in ((kind, crds.get(kind)) for kind in versions)
        },
        assumptions_of(profile, graph.flow.program, settings, versions),
        tuple(account_notes(actions)),
        chart,
        read_published(workspace.tree, profile, actions),
        consequences.while_not_ready,
    )


def _subjects(logic: Logic, formulas: Iterable[Formula]) -> Iterable[Subject]:
    return (logic.atoms[bit // 2].subject for formula in formulas for term in formula.terms for bit in bits(term))


def _versions(evaluator: SettingsEvaluator, described: Described) -> dict[str, str]:
    """Each kind that the program handles, with the API version that its gates read."""
    handled = {type_.name: type_.package.rpartition("/")[2] for type_ in evaluator.flow.resource_types()}
    return handled | described.kinds | evaluator.kinds


def _settings(declared: dict[str, Setting], profile: Profile, mentioned: set[Subject]) -> dict[str, Setting]:
    """A variable that only gives a flag its default is part of that flag."""
    behind_flags = {setting.env for setting in declared.values() if setting.flag}
    behind_flags -= {subject.setting for subject in mentioned}
    return {
        name: replace(setting, default=profile.defaults.get(name, setting.default))
        for name, setting in sorted(declared.items())
        if setting.flag or name not in behind_flags
    }


def _all_flags_seen(evaluator: SettingsEvaluator) -> bool:
    """Any library may add to the process's own flags as it is imported, but not to a set that the program keeps."""
    flow = evaluator.flow
    calls = [called for _, called in flow.library_calls]
    if flow.given_flags or not evaluator.all_flags_named or any(c.behaviour.signal == "unread-flag" for c in calls):
        return False
    parsers = [
        each for each, called in flow.library_calls if called.name == "Parse" and called.package.endswith("flag")
    ]
    own_set = any(called.name == "NewFlagSet" for called in calls)
    is_private = own_set and not any(each.instance.file.meaning(each.effect.callee) for each in parsers)  # type: ignore[union-attr]
    libraries = [path for path in flow.program.unseen_imports if "." in path.partition("/")[0] and not sdk.is_sdk(path)]
    return is_private or not libraries
