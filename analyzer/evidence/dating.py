"""The release that introduced each action, found by analysing as few releases as possible.

Old branches keep getting patch tags, so an action does not stay once it appears in version order. It does along the
first releases of the minor versions, and along one minor version's patches. The search halves the first, and then the
patches of the minor version before: they have the action if it came in a patch, or was backported.

The search is first run on a cheap question: does the release's source name the operation? Analysing the release that
it finds, and the one before, confirms the answer. Only if they do not is it run again on analyses alone.

An action that came, went and came again is dated to one of its arrivals.
"""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from analyzer.errors import CallpathError, CallpathWarning
from analyzer.evidence.history import minor_of
from analyzer.evidence.mentions import Mentions
from analyzer.manifest.model import Manifest
from analyzer.pipeline.entries import SECTION, entry_key
from analyzer.pipeline.manifests import get_outcomes
from analyzer.pipeline.program import Program
from analyzer.pipeline.selection import Selection
from analyzer.progress import report_progress
from analyzer.source.cache import digest
from analyzer.source.commands import local_git
from analyzer.source.versions import Revision, version_order

_Search = Generator[str, bool, "Introduction"]
"""Yields a release, and is told whether it has the action."""


class Introduction(Struct, frozen=True):
    release: str
    backport: str | None = None
    """The first patch of the minor version before that has it too."""


def introductions(
    old: Manifest, new: Manifest, actions: Sequence[str], selection: Selection
) -> dict[str, Introduction]:
    """Leaves out what cannot be told: all, unless both ends are version tags of the repository, in rising order."""
    if not actions or not (old.source.ref and new.source.ref):
        return {}
    # Whatever gave the two manifests has just brought the tags up to date.
    with Program(selection._replace(offline=True)) as program:
        try:
            ends = [program.versions.resolve(each.source.ref or "") for each in (old, new)]
            between = program.versions.releases(ends[0].ref, ends[1].ref)
        except CallpathError:
            return {}
        if [end.commit for end in ends] != [old.source.commit, new.source.commit]:
            return {}
        tags = program.repository.tags()
        commits = {tag: tags[tag] for tag in (ends[0].ref, *between, ends[1].ref)}
        key = digest("introductions", entry_key(program, Revision(*ends[1])), commits, actions)
        found = program.cache.load(SECTION, key, dict[str, Introduction])
        if found is None:

            def came_first(patch: str, minor: str) -> bool:
                return _is_earlier(program, commits[patch], commits[minor])

            report_progress("finding the release that added each action")
            releases = list(commits)
            with Program(selection) as reading:
                mentions = Mentions(reading, commits, new)
                guesses = {each: guess for each in actions if (guess := _guess(each, releases, came_first, mentions))}
            analyses = _Analyses({releases[0]: old, releases[-1]: new}, selection)
            found = _confirmed(guesses, releases, analyses)
            found |= _run({each: search(releases, came_first) for each in actions if each not in found}, analyses)
            if len(found) == len(actions):
                program.cache.store(SECTION, key, found)
    return {action: found[action] for action in actions if action in found}


def search(releases: Sequence[str], came_first: Callable[[str, str], bool]) -> _Search:
    """`releases` are in version order; the first lacks the action, and the last has it."""
    minors = [list(patches) for _, patches in groupby(releases, minor_of)]
    ladder = list(dict.fromkeys([*(minor[0] for minor in minors), releases[-1]]))
    step = yield from _first(ladder)
    patches = minors[step - 1]
    if step == len(minors):
        return Introduction(patches[(yield from _first(patches))])
    if len(patches) == 1 or not (yield patches[-1]):
        return Introduction(ladder[step])
    patch = patches[(yield from _first(patches))]
    return Introduction(patch) if came_first(patch, ladder[step]) else Introduction(ladder[step], patch)


def _first(releases: Sequence[str]) -> Generator[str, bool, int]:
    lacks, has = 0, len(releases) - 1
    while has - lacks > 1:
        middle = (lacks + has) // 2
        lacks, has = (lacks, middle) if (yield releases[middle]) else (middle, has)
    return has


def _guess(
    action: str, releases: Sequence[str], came_first: Callable[[str, str], bool], mentions: Mentions
) -> Introduction | None:
    try:
        if mentions.of(action, releases[0]) or not mentions.of(action, releases[-1]):
            return None
        questions = search(releases, came_first)
        release = next(questions)
        while True:
            release = questions.send(mentions.of(action, release))
    except StopIteration as stop:
        guess: Introduction = stop.value
        return guess
    except CallpathError:
        return None


def _claims(guess: Introduction, releases: Sequence[str]) -> dict[str, bool]:
    """Whether each of the releases that decide a guess must have the action."""
    before = releases[releases.index(guess.release) - 1]
    if minor_of(before) != minor_of(guess.release):
        before = next(release for release in releases if minor_of(release) == minor_of(before))
    return {before: False, guess.release: True} | ({guess.backport: True} if guess.backport else {})


class _Analyses:
    """The actions of the releases that have been analysed; None for one that could not be."""

    def __init__(self, known: Mapping[str, Manifest], selection: Selection) -> None:
        self._actions: dict[str, set[str] | None] = {release: set(each.actions) for release, each in known.items()}
        self._selection = selection

    def add(self, releases: Iterable[str]) -> None:
        if unseen := sorted(set(releases) - self._actions.keys(), key=version_order):
            self._actions |= dict.fromkeys(unseen) | dict(_actions_of(unseen, self._selection))

    def has(self, release: str, action: str) -> bool | None:
        actions = self._actions[release]
        return None if actions is None else action in actions


def _confirmed(
    guesses: Mapping[str, Introduction], releases: Sequence[str], analyses: _Analyses
) -> dict[str, Introduction]:
    claims = {action: _claims(guess, releases) for action, guess in guesses.items()}
    analyses.add(release for each in claims.values() for release in each)
    return {
        action: guess
        for action, guess in guesses.items()
        if all(analyses.has(release, action) == has for release, has in claims[action].items())
    }


def _run(searches: Mapping[str, _Search], analyses: _Analyses) -> dict[str, Introduction]:
    """Advance all searches in rounds, so that each round's releases are analysed side by side."""
    found: dict[str, Introduction] = {}
    waiting: dict[str, str] = {}

    def advance(action: str, answer: bool | None) -> None:
        try:
            waiting[action] = next(searches[action]) if answer is None else searches[action].send(answer)
        except StopIteration as stop:
            found[action] = stop.value

    for action in searches:
        advance(action, None)
    while waiting:
        analyses.add(waiting.values())
        for action in list(waiting):
            if (has := analyses.has(waiting.pop(action), action)) is not None:
                advance(action, has)
    return found


def _actions_of(releases: Sequence[str], selection: Selection) -> Iterator[tuple[str, set[str]]]:
    """A release that cannot be analysed costs a date, and not the whole diff."""
    try:
        for release, manifest, error in get_outcomes(releases, selection):
            if manifest:
                yield release, set(manifest.actions)
            else:
                warnings.warn(
                    CallpathWarning(f"an action is not dated, as {release} has no manifest: {error}"), stacklevel=1
                )
    except CallpathError as failure:
        warnings.warn(CallpathWarning(f"an action is not dated: {failure}"), stacklevel=1)


def _is_earlier(program: Program, commit: str, other: str) -> bool:
    git_dir = program.repository.git_dir
    if local_git(git_dir, "merge-base", commit, other, may_find_nothing=True).strip() == commit:
        return True
    first, second = (
        int(local_git(git_dir, "rev-list", "--timestamp", "-1", each).split()[0]) for each in (commit, other)
    )
    return first < second
