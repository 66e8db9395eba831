"""`callpath explain`"""

from collections.abc import Iterator, Sequence

from analyzer.evidence.explanation import Explanation, full_name
from analyzer.manifest.calls import Call, failing_uses
from analyzer.manifest.model import Manifest, Use
from analyzer.render.document import (
    Block,
    Bullets,
    Fact,
    Facts,
    Fold,
    Heading,
    Line,
    code,
    codes,
    counted,
)
from analyzer.render.facts import Teller, assumption_line, gap_line


def explanation_blocks(explanation: Explanation) -> list[Block]:
    manifest, name = explanation.manifest, explanation.action
    teller, calls = Teller(manifest, explanation.quotes), explanation.calls
    blocks: list[Block] = [Heading(2, [code(name), f" in {full_name(manifest)}"]), Facts(list(overview(teller, name)))]
    for number, call in enumerate(calls, 1):
        heading = Heading(3, [f"{number}. " * (len(calls) > 1), "Called by ", *teller.title(call.lead)])
        blocks += [heading, *call_blocks(teller, call, [each.lead for each in calls[: number - 1]])]
    if manifest.gaps:
        blocks += [Heading(3, ["Gaps, which could hide other calls"]), Bullets([*map(gap_line, manifest.gaps)])]
    if sources := source_lines(manifest):
        blocks += [Heading(3, ["Source"]), Bullets(sources)]
    return blocks


def overview(teller: Teller, name: str) -> Iterator[Fact]:
    manifest, action = teller.manifest, teller.manifest.actions[name]
    widened = [" (simplified: the exact gate holds less often)"] if action.gate.widened else []
    yield Fact("Needed", [*teller.when(action.gate), *widened])
    yield from teller.stand_ins(name)
    if failing := failing_uses(manifest, name):
        is_mixed = failing[0].on_denied.effect != failing[-1].on_denied.effect
        yield Fact(
            "At worst" if is_mixed else "If denied",
            teller.effect(failing[0]) if action.implied_by else [teller.worst(name)._replace(at=None)],
        )
        yield from teller.knock_on(failing)
    yield Fact("Access", [action.access_level or "not in IAM's list"])
    if len(action.uses) > 1:
        roots, sites = ({getattr(use, key) for use in action.uses} for key in ("root", "site"))
        yield Fact("Called", [f"by {counted(len(roots), 'root')}, at {counted(len(sites), 'site')}"])
    yield from teller.implications(name)
    if implied := [other for other, each in manifest.actions.items() if any(i.action == name for i in each.implied_by)]:
        yield Fact("Also needs", codes(implied))
    yield from teller.upstream(name)
    subjects = {atom.subject for term in action.gate.any_of for atom in term}
    for assumption in manifest.assumptions:
        if assumption.field in subjects:
            yield Fact("Assumed", assumption_line(assumption))


def call_blocks(teller: Teller, call: Call, after: Sequence[Use] = ()) -> Iterator[Block]:
    yield Facts([*teller.facts(call.lead, after=after), *_unlocked(teller, call.lead)])
    if call.others:
        yield Fold(
            f"The same call, with the same effect, from {counted(len(call.others), 'more root')}", [teller.others(call)]
        )


def source_lines(manifest: Manifest) -> list[Line]:
    source = manifest.source
    origins = [(source.repo, source.commit), *((module.repo, module.commit) for module in source.modules)]
    return [[code(repo), " at ", code(commit[:12])] for repo, commit in origins if repo and commit]


def _unlocked(teller: Teller, use: Use) -> Iterator[Fact]:
    if use.unlocks:
        yield Fact("If granted", ["it can go on to make these writes:"], teller.writes(use.unlocks))
