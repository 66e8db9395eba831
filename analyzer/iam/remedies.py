"""The two ways out of a denial: the grant to add, and the configuration that removes the need."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec.structs import replace

from analyzer.deployment.model import Deployment
from analyzer.iam.access import Access
from analyzer.iam.matching import IAM_PATH, Hole
from analyzer.iam.policy import Text, show, text
from analyzer.iam.probes import Probe
from analyzer.manifest.gate import Atom, Gate
from analyzer.manifest.published import PublishedPolicy
from analyzer.manifest.wording import atom_text, subject_text

_MAX_CHOICES = 3


def covering(access: Access) -> list[Text]:
    """Resource patterns that cover whatever the request may name."""
    if not isinstance(access.resource[0], str):
        return [("*",)]
    # A role's name is unique in its account, so a wildcard for its path covers no other role.
    paths = ("", "*/") if IAM_PATH in access.resource else ("",)
    return [
        text(*(path if piece is IAM_PATH else "*" if isinstance(piece, Hole) else piece for piece in access.resource))
        for path in paths
    ]


def pattern_text(access: Access) -> str:
    return show(piece if isinstance(piece, str) else "*" for piece in covering(access)[0])


def resources_text(probes: Iterable[Probe]) -> str:
    """The resources that a grant must name."""
    by_type: dict[str, dict[str, None]] = {}
    for probe in probes:
        if len(probe.resource_types) > 1:
            return "*"
        for option in probe.options:
            by_type.setdefault(option.resource_type, {})[pattern_text(option)] = None
    patterns = (each if len(each) <= _MAX_CHOICES else [_start(list(each)) + "*"] for each in by_type.values())
    return ", ".join(pattern for each in patterns for pattern in each) or "*"


def _start(patterns: Sequence[str]) -> str:
    shared = takewhile(lambda characters: len(set(characters)) == 1, zip(*patterns, strict=False))
    return "".join(characters[0] for characters in shared).rstrip("*")


def grant_text(action: str, probes: Iterable[Probe], published: PublishedPolicy | None) -> str:
    scoped = (
        each for each in (published.statements if published else ()) if each.conditions and action in each.actions
    )
    hint = " (`callpath policy` writes it with upstream's conditions)" if any(scoped) else ""
    return f"allow {action} on {resources_text(probes)}{hint}"


def switches_off(deployment: Deployment, gates: Iterable[Gate]) -> list[str]:
    """Changes of configuration after which none of the gates holds."""
    terms = [
        _settable(deployment, term)
        for gate in gates
        for term in gate.any_of
        if deployment.evaluate(Gate("", (term,))).possible
    ]
    if not terms or not all(terms):
        return []
    if shared := [atom for atom in terms[0] if all(atom in term for term in terms)]:
        return [_undoing(deployment, atom) for atom in shared[:_MAX_CHOICES]]
    chosen: list[Atom] = []
    while terms:
        ranked = Counter(atom for term in terms for atom in term).most_common()
        atom = next((each for each, _ in ranked if replace(each, negated=not each.negated) not in chosen), None)
        if atom is None:
            return []
        chosen.append(atom)
        terms = [term for term in terms if atom not in term]
    return [" and ".join(_undoing(deployment, atom) for atom in chosen)]


def _settable(deployment: Deployment, term: Sequence[Atom]) -> list[Atom]:
    """The atoms that a user can change without switching the whole program off."""
    manifest = deployment.manifest
    atoms = list(term)
    for assumption in manifest.assumptions:
        field, only_if = assumption.field, assumption.only_if.any_of
        if field and len(only_if) == 1 and any(atom.subject == field and not atom.negated for atom in term):
            atoms += only_if[0]
    vital = [[_bare(atom) for atom in each] for action in manifest.actions.values() for each in action.gate.any_of]
    return [
        atom
        for atom in dict.fromkeys(map(_bare, atoms))
        for kind in [manifest.kinds.get(atom.subject.kind)]
        if not (kind and kind.created_by_program)
        and atom.subject.path[:1] != ("status",)
        and atom.subject.path[:2] not in (("metadata", "deletionTimestamp"), ("metadata", "finalizers"))
        and not (len(manifest.actions) > 1 and all(atom in each for each in vital))
    ]


def _bare(atom: Atom) -> Atom:
    return replace(atom, at=())


def _undoing(deployment: Deployment, atom: Atom) -> str:
    settings = deployment.manifest.settings
    setting, name = settings.get(atom.subject.setting), subject_text(atom.subject, settings)
    if atom.test not in ("set", "present"):
        return f"see that {atom_text(replace(atom, negated=not atom.negated), settings)}"
    if not setting or setting.type != "bool":
        return f"set {name}" if atom.negated else f"remove {name}"
    value = "true" if atom.negated else "false"
    flag = f" (--{setting.flag}={value})" if setting.helm and setting.flag else ""
    return f"set {name}={value}{flag}"
