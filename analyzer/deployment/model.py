"""One user's deployment, and gates evaluated against it.

A term of a gate holds when its settings hold in any one process and, for each kind that it names, its fields hold in
any one resource. What was not given is open, and an open gate counts as needed.

Not seen: which resources refer to each other, so every resource is taken to be in use.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct

from analyzer.deployment.atoms import Truth, all_of, any_of, holds, values_at
from analyzer.deployment.notice import Notice
from analyzer.deployment.unknown import Origin, Unknown
from analyzer.manifest.gate import Atom, Gate, Subject
from analyzer.manifest.model import Assumption, Manifest

NOT_GIVEN = Unknown("not given")
_RUN_TIME_FIELDS = (("status",), ("metadata", "deletionTimestamp"), ("metadata", "finalizers"))


class Resource(Struct, frozen=True):
    kind: str
    name: str
    body: Any
    """The whole resource, with its CRD's defaults. Any part may be Unknown, and all is if its apiVersion is another."""
    at: Origin


class Process(Struct, frozen=True):
    """One way in which the program is started."""

    source: str
    """Where its settings come from, in words."""
    settings: Mapping[str, Any]
    """A scalar, a tuple of strings or an Unknown for each of the manifest's settings."""


class OpenAtom(Struct, frozen=True):
    atom: Atom
    why: str


class Verdict(Struct, frozen=True):
    holds: Truth
    """None when it is open."""
    blockers: tuple[tuple[Atom, ...], ...] = ()
    """When false: the gate's alternatives, each cut down to the atoms that fail."""
    open: tuple[OpenAtom, ...] = ()
    """When open: the atoms that the configuration does not settle."""
    assumptions: tuple[Assumption, ...] = ()
    """When false: the assumptions that the proof uses."""

    @property
    def possible(self) -> bool:
        return self.holds is not False


class Deployment(Struct, frozen=True):
    """Build one with `analyzer.deployment.load.load_deployment`. `Deployment(manifest)` knows nothing."""

    manifest: Manifest
    processes: tuple[Process, ...] = ()
    """Empty when no source of settings was given."""
    given: tuple[Resource, ...] = ()
    warnings: tuple[Notice, ...] = ()

    @property
    def is_configured(self) -> bool:
        return bool(self.processes or self.given)

    def resources(self, kind: str) -> tuple[Resource, ...]:
        """The resources of a kind. If there are none, the cluster may hold any."""
        return tuple(resource for resource in self.given if resource.kind == kind)

    def values(self, subject: Subject, resource: Resource | None = None) -> tuple[Any, ...]:
        """The values that a subject has, in every process or resource, or only in `resource` if that is of its kind.

        Each is plain data, None for an absent field, or an Unknown. Maps and lists may hold Unknowns, and an OpenMap
        may have further keys.
        """
        if not subject.kind:
            tops = [process.settings.get(subject.setting, NOT_GIVEN) for process in self.processes]
        elif _is_run_time(subject):
            tops = [Unknown("known only at run time")]
        elif resource and resource.kind == subject.kind:
            tops = [resource.body]
        else:
            tops = [each.body for each in self.resources(subject.kind)]
        found = [value for top in tops or [NOT_GIVEN] for value in values_at(top, subject)]
        return tuple({repr(value): value for value in found}.values())

    def only(self, resource: Resource) -> "Deployment":
        """This deployment, with `resource` as the only one of its kind."""
        kept = tuple(each for each in self.given if each is resource or each.kind != resource.kind)
        return Deployment(self.manifest, self.processes, kept, self.warnings)

    def evaluate(self, gate: Gate) -> Verdict:
        return self._gate(gate, self.manifest.assumptions)

    def _gate(self, gate: Gate, assumptions: Sequence[Assumption]) -> Verdict:
        return either(self._term(term, assumptions) for term in gate.any_of)

    def _term(self, term: Sequence[Atom], assumptions: Sequence[Assumption]) -> Verdict:
        verdicts = []
        for kind in dict.fromkeys(atom.subject.kind for atom in term):
            atoms = [atom for atom in term if atom.subject.kind == kind]
            holders: Sequence[Resource | Process | None] = self.resources(kind) if kind else self.processes
            verdicts.append(
                either(_both([self._atom(atom, holder, assumptions) for atom in atoms]) for holder in holders or [None])
            )
        return _both(verdicts)

    def _atom(self, atom: Atom, holder: Resource | Process | None, assumptions: Sequence[Assumption]) -> Verdict:
        subject = atom.subject
        if isinstance(holder, Process):
            value = holder.settings.get(subject.setting, NOT_GIVEN)
            setting = self.manifest.settings.get(subject.setting)
            if atom.test == "present" and setting and (not value or value == setting.default):
                value = Unknown("may or may not be given, since it has its default")
            return _tested(atom, value)
        if holder and not _is_run_time(subject):
            return _tested(atom, holder.body)
        kind = self.manifest.kinds.get(subject.kind)
        # Nobody can supply what the program itself writes, so that does not wait on configuration.
        written = _is_run_time(subject) or (kind is not None and kind.created_by_program)
        verdict = Verdict(True) if written else _tested(atom, NOT_GIVEN)
        if holder and holds(atom, holder.body):
            return verdict
        return _both([verdict, *(self._assumed(each, assumptions) for each in assumptions if _rests_on(atom, each))])

    def _assumed(self, assumption: Assumption, assumptions: Sequence[Assumption]) -> Verdict:
        verdict = self._gate(assumption.only_if, [other for other in assumptions if other is not assumption])
        if verdict.possible:
            return verdict
        return Verdict(False, verdict.blockers, assumptions=(assumption, *verdict.assumptions))


def either(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict on the OR of several gates."""
    each = list(verdicts)
    truth = any_of(verdict.holds for verdict in each)
    return _combined(truth, each, [atoms for verdict in each for atoms in verdict.blockers])


def _both(verdicts: Sequence[Verdict]) -> Verdict:
    blockers: Sequence[tuple[Atom, ...]] = [()]
    for verdict in verdicts:
        if verdict.holds is False:
            blockers = _smallest([(*left, *right) for left in blockers for right in verdict.blockers])
    return _combined(all_of(verdict.holds for verdict in verdicts), verdicts, blockers)


def _combined(truth: Truth, verdicts: Sequence[Verdict], blockers: Sequence[tuple[Atom, ...]]) -> Verdict:
    if truth:
        return Verdict(True)
    if truth is None:
        atoms = {identity(each.atom): each for verdict in verdicts for each in verdict.open}
        return Verdict(None, open=tuple(atoms.values()))
    assumptions = {each.name: each for verdict in verdicts for each in verdict.assumptions}
    return Verdict(False, _smallest(blockers), assumptions=tuple(assumptions.values()))


def _smallest(terms: Iterable[tuple[Atom, ...]]) -> tuple[tuple[Atom, ...], ...]:
    """The terms without repeats, and without those that ask for more than another does."""
    unique = {frozenset(atoms): tuple(atoms.values()) for atoms in ({identity(a): a for a in term} for term in terms)}
    return tuple(term for identities, term in unique.items() if not any(other < identities for other in unique))


def identity(atom: Atom) -> tuple[object, ...]:
    """What an atom tests, without the lines that test it."""
    return atom.subject, atom.test, atom.value, atom.negated


def _tested(atom: Atom, top: object) -> Verdict:
    truth = holds(atom, top)
    if truth is not None:
        return Verdict(True) if truth else Verdict(False, ((atom,),))
    unknown = (value.why for value in values_at(top, atom.subject) if isinstance(value, Unknown))
    return Verdict(None, open=(OpenAtom(atom, next(unknown, "cannot be decided from the value given")),))


def _is_run_time(subject: Subject) -> bool:
    return bool(subject.kind) and any(subject.path[: len(path)] == path for path in _RUN_TIME_FIELDS)


def _rests_on(atom: Atom, assumption: Assumption) -> bool:
    """Whether the atom can hold only when the assumption's field is present."""
    field, subject = assumption.field, atom.subject
    if field is None or not field.kind or (subject.kind, subject.path[: len(field.path)]) != (field.kind, field.path):
        return False
    return holds(atom, None) is False
