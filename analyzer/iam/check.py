"""Check a role's policies against what one deployment of one version sends.

A denial is an error only when it is certain. What the files leave open is `unverified`, and never a pass.
"""

from collections.abc import Iterator, Mapping, Sequence

from analyzer.aws.implied import account_notes
from analyzer.deployment.model import Deployment
from analyzer.deployment.needs import needs
from analyzer.iam.denials import Denials
from analyzer.iam.excess import surplus, unscoped
from analyzer.iam.findings import Finding, Review, worst_first
from analyzer.iam.place import Place
from analyzer.iam.policy import PolicySet
from analyzer.iam.probes import Probe, probes_of
from analyzer.iam.sizes import measured
from analyzer.iam.verdicts import Judge
from analyzer.manifest.location import Location
from analyzer.manifest.model import Manifest


def check_policies(
    manifest: Manifest,
    deployment: Deployment,
    policies: PolicySet,
    ceilings: Sequence[PolicySet] = (),
    place: Place | None = None,
) -> Review:
    """`ceilings` are permissions boundaries and service control policies."""
    judge = Judge(policies, ceilings, place or Place())
    found = needs(manifest, deployment)
    probes = probes_of(deployment, [need for need in found.values() if need.needed], judge.place)
    denials = Denials(deployment, judge, policies, ceilings)
    sizes = list(measured(policies.documents, judge.presumed))
    judged = list(denials.of(found.values(), probes))
    findings = [
        *judged,
        *(finding for _, finding in sizes if finding),
        *_about_inputs(manifest, deployment),
        *_unevaluated((policies, *ceilings), judged),
        *unscoped(judge.presumed_identity.statements, probes, deployment, judge.presumed),
        *surplus(policies.statements, found, has_gaps=bool(manifest.gaps)),
    ]
    notes = [*_assumed(judge, probes, bool(ceilings)), *account_notes(name for name in found if found[name].uses)]
    return Review(
        granted=tuple(policies.granted),
        findings=tuple(sorted(findings, key=worst_first)),
        chosen=policies.chosen,
        at=denials.top,
        sizes=tuple(size for size, _ in sizes),
        notes=tuple(notes),
    )


def _about_inputs(manifest: Manifest, deployment: Deployment) -> Iterator[Finding]:
    for notice in deployment.warnings:
        at = Location(notice.at.file, notice.at.line or 0, None)
        summary, fixes = f"{notice.message}.", (notice.hint,) if notice.hint else ()
        yield Finding(
            "ignored-setting" if notice.kind == "ignored-setting" else "unverified", "warning", None, summary, at, fixes
        )
    for gap in manifest.gaps:
        summary = f"a gap in the analysis could hide a call, so no grant is called unused: {gap.reason} ({gap.at})."
        yield Finding("unverified", "warning", None, summary, None, gap=gap.at)


def _unevaluated(policy_sets: Sequence[PolicySet], judged: Sequence[Finding]) -> Iterator[Finding]:
    reported = {finding.at for finding in judged if finding.kind == "unverified"}
    for each in (each for policies in policy_sets for each in policies.unevaluated if each.at not in reported):
        yield Finding("unverified", "warning", None, f"{each.reason.rstrip('.')}.", each.at)


def _assumed(judge: Judge, probes: Mapping[str, Sequence[Probe]], has_ceilings: bool) -> Iterator[str]:
    if not has_ceilings:
        yield "Permissions boundaries and SCPs were not checked; give them with --boundary."
    for part in ("region", "account"):
        if (value := getattr(judge.presumed, part)) != getattr(judge.place, part):
            yield f"The deployment's {part} is taken to be {value}, the only one that the policy names."
    assumptions = (probe.assumption for group in probes.values() for probe in group)
    yield from dict.fromkeys(f"Assumed: {each.reason}" for each in assumptions if each)
