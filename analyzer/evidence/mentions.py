"""A quick guess at whether a release has an action, from the text of the packages that later call it."""

import posixpath
from collections.abc import Mapping

from analyzer.manifest.model import Manifest
from analyzer.pipeline.program import Program
from analyzer.source.commit import CommitTree


class Mentions:
    def __init__(self, program: Program, commits: Mapping[str, str], newest: Manifest) -> None:
        self._repository = program.repository
        self._commits = commits
        self._actions = newest.actions
        self._trees: dict[str, CommitTree] = {}

    def of(self, action: str, release: str) -> bool:
        """Whether the release names an operation that needs the action, where the newest version calls it."""
        implied = self._actions[action].implied_by
        callers = (self._actions[each.action] for each in implied if each.action in self._actions)
        uses = self._actions[action].uses or [use for caller in callers for use in caller.uses]
        calls = {(posixpath.dirname(use.site.file), use.operation) for use in uses if not use.site.module}
        if release not in self._trees:
            self._trees[release] = CommitTree(self._repository, self._commits[release])
        tree = self._trees[release]
        return any(
            operation.encode() in tree.read(path)
            for package, operation in sorted(calls)
            for path in tree.files(package)
            if path.endswith(".go") and not path.endswith("_test.go")
        )
