"""Read identity policies from the files that people keep them in."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from analyzer.iam.policy import PolicySet


def load_policies(
    paths: Sequence[Path],
    select: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
    *,
    program: str | None = None,
    needed: Collection[str] = (),
) -> PolicySet:
    """The documents that one role holds: from each path, those that `select` names or else the evident ones.

    `program` (the target's name) and `needed` (its actions) only help to tell which documents are evident.
    """
    raise NotImplementedError


def load_boundaries(paths: Sequence[Path], variables: Mapping[str, str] | None = None) -> tuple[PolicySet, ...]:
    """One ceiling for each path: a permissions boundary or a service control policy."""
    raise NotImplementedError
