"""Read identity policies from the files that people keep them in.

Each format's reader collects candidates and attachments; `choice` takes those that are named or evident. What cannot
be evaluated stays unknown, so a reading errs toward "cannot tell" and never toward a grant or its absence.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import structs

from analyzer.errors import CallpathError
from analyzer.iam.policy import Document, PolicySet, Statement, Unevaluated
from analyzer.iam.read.candidates import Findings
from analyzer.iam.read.choice import CEILINGS, Choice, Chooser
from analyzer.iam.read.files import read_path
from analyzer.partial import Placeholders, Unknown


def load_policies(
    paths: Sequence[Path],
    select: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    *,
    program: str | None = None,
    needed: Collection[str] = (),
) -> PolicySet:
    """The documents that one role holds: from each path, those that `select` names or else the evident ones.

    A `.tfvars` path sets variables. `program` (the target's name) and `needed` (its actions) only help to tell
    which documents are evident.
    """
    stored = [Path(path) for path in paths if str(path).endswith((".tfvars", ".tfvars.json"))]
    placeholders = Placeholders({**_variables_in(stored), **(variables or {})})
    choosers = [_chooser(path, placeholders, program, needed) for path in map(Path, paths) if path not in stored]
    if stored and not choosers:
        raise CallpathError(f"{stored[0]} holds only variables", "give the module with another --policy")
    selected = [{name: choice for name in select if (choice := chooser.named(name))} for chooser in choosers]
    for name in select:
        if not any(name in found for found in selected):
            there = "; ".join(filter(None, (chooser.names() for chooser in choosers)))
            raise CallpathError(f'no identity policy is named "{name}"', there and f"there are: {there}")
    choices = [
        choice
        for chooser, found in zip(choosers, selected, strict=True)
        for choice in found.values() or [chooser.evident()]
    ]
    unused = [f"No policy file uses --var {name}." for name in variables or () if name not in placeholders.asked]
    return _policy_set(choices, unused)


def load_boundaries(paths: Sequence[Path], variables: Mapping[str, str] | None = None) -> tuple[PolicySet, ...]:
    """One ceiling for each path: a permissions boundary or a service control policy."""
    ceilings = [_policy_set([_chooser(Path(path), Placeholders(variables)).ceiling()]) for path in paths]
    return tuple(structs.replace(each, documents=tuple(map(_as_ceiling, each.documents))) for each in ceilings)


def _variables_in(paths: Sequence[Path]) -> dict[str, str]:
    if not paths:
        return {}
    from analyzer.terraform.variables import read_variables

    return {name: value for path in paths for name, value in read_variables(path).items()}


def _chooser(
    path: Path, placeholders: Placeholders, program: str | None = None, needed: Collection[str] = ()
) -> Chooser:
    findings = Findings(placeholders)
    try:
        read_path(path, findings)
    except RecursionError:
        raise CallpathError(f"{path}: values or references are nested too deeply") from None
    except OSError as error:
        raise CallpathError(f"cannot read {error.filename or path}: {error.strerror}") from None
    return Chooser(findings, path, program, needed)


def _as_ceiling(document: Document) -> Document:
    """A boundary that allows nothing would stop everything, so a document of denials is a service control policy."""
    if document.kind in CEILINGS:
        return document
    only_denies = all(statement.effect == "Deny" for statement in document.statements)
    return structs.replace(document, kind="scp" if only_denies else "boundary")


def _policy_set(choices: Sequence[Choice], notes: Sequence[str] = ()) -> PolicySet:
    found = (each.document for choice in choices for each in choice.candidates if each.document)
    documents = tuple(dict.fromkeys(found))
    sentence = " ".join(dict.fromkeys((*(choice.sentence for choice in choices), *notes)))
    doubts = (doubt for document in documents for statement in document.statements for doubt in _doubts(statement))
    return PolicySet(documents, sentence, tuple(dict.fromkeys(doubts)))


def _doubts(statement: Statement) -> Iterator[Unevaluated]:
    pieces = (piece for action in statement.actions.items for piece in action)
    if cause := statement.actions.more or next((piece for piece in pieces if isinstance(piece, Unknown)), None):
        yield Unevaluated(statement.at, f"the actions turn on {_explained(cause)}")
    elif statement.effect is None:
        yield Unevaluated(statement.at, "the statement's Effect is not known")
    elif statement.only_if:
        yield Unevaluated(statement.at, f"whether the statement exists turns on {_explained(statement.only_if)}")


def _explained(cause: Unknown) -> str:
    cause = cause.origin or cause
    name = f"the expression at {cause.at}" if "#" in cause.name else cause.name
    return f"{name}: {cause.reason}" if cause.reason else f"{name}, which is not known"
