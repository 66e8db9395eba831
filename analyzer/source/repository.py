"""A git repository on this machine, read in place and never written to."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from analyzer.documents import MAX_BYTES
from analyzer.errors import CallpathError, TransientError
from analyzer.source.commands import LOCAL_ONLY, local_git

if TYPE_CHECKING:
    from git import Git

TAGS = "refs/tags/"
_REVISION = re.compile(r"[\w@][\w./@^~+-]*")


class Resolution(NamedTuple):
    """What a revision came to in a repository, so that a moved tag can be noticed."""

    place: str
    revision: str
    commit: str


def blob_hash(data: bytes, algorithm: str = "sha1") -> str:
    """The name that git gives this content."""
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def parse_refs(listing: str) -> dict[str, str]:
    """The commit of each ref that `show-ref` or `ls-remote` lists; an annotated tag's comes second, after `^{}`."""
    return {name.removesuffix("^{}"): commit for commit, name in (line.split(None, 1) for line in listing.splitlines())}


class Repository:
    def __init__(self, git_dir: Path, name: str, address: str | None) -> None:
        self.git_dir = git_dir
        self.name = name
        """For messages."""
        self.address = address
        """Its web address, if it has one."""
        self._refs: dict[str, str] | None = None
        self._objects: Git | None = None

    def refresh(self) -> None:
        """Catch up with the remote, where there is one."""

    def refs(self) -> dict[str, str]:
        """The commit of each tag and branch, by full name."""
        if self._refs is None:
            self._refs = parse_refs(self._git("show-ref", "--dereference", "--heads", "--tags", may_find_nothing=True))
        return self._refs

    def tags(self) -> dict[str, str]:
        return {name.removeprefix(TAGS): commit for name, commit in self.refs().items() if name.startswith(TAGS)}

    def commit(self, revision: str) -> str | None:
        """The commit that a tag, a branch, a hash or an expression such as `HEAD~1` names."""
        if not _REVISION.fullmatch(revision):
            return None
        if commit := self.refs().get(TAGS + revision) or self.refs().get(f"refs/heads/{revision}"):
            return commit
        for name in (revision, f"refs/remotes/origin/{revision}"):
            if found := self._git("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", may_find_nothing=True):
                return found.strip()
        return None

    def is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository").strip() == "true"

    def listing(self, commit: str) -> list[tuple[str, str, str]]:
        """The mode, hash and path of every file of a commit."""
        return re.findall(r"(\d+) blob (\w+)\t([^\0]+)\0", self._git("ls-tree", "-r", "-z", "--full-tree", commit))

    def prefetch(self, commits: Sequence[str]) -> None:
        """Get ready to read the source of all these commits."""

    def read(self, blob: str, path: str, commit: str) -> bytes:
        data = self._stored(blob, path)
        if data is None:
            raise TransientError(
                f"{self.name} lacks the content of {path} at {commit[:12]}",
                "if it is a partial clone, give its URL instead: callpath never fetches into your repositories",
            )
        return data

    def close(self) -> None:
        """End the reading process. The next read starts another."""
        if self._objects is not None:
            self._objects.clear_cache()
            self._objects = None

    def _git(self, *arguments: str, may_find_nothing: bool = False) -> str:
        return local_git(self.git_dir, *arguments, may_find_nothing=may_find_nothing)

    def _stored(self, blob: str, path: str) -> bytes | None:
        """None if the blob is absent or damaged."""
        if self._objects is None:
            from git import Git

            self._objects = Git(self.git_dir.parent)
            self._objects.update_environment(GIT_DIR=str(self.git_dir), **LOCAL_ONLY)
        try:
            _, _, size, stream = self._objects.stream_object_data(blob)
            if size > MAX_BYTES:
                self.close()
                raise CallpathError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MiB")
            data: bytes = stream.read(size)
            if blob_hash(data, "sha1" if len(blob) == 40 else "sha256") == blob:
                return data
        except (ValueError, OSError):
            pass
        self.close()
        return None
