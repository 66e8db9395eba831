"""A blobless clone in the cache, which fetches what it lacks in bulk and replaces itself when damaged.

A clone is made under another name and then renamed, so one that exists is whole. Writers hold a lock that the system
releases when they die; readers need none, because git adds objects and moves refs atomically.
"""

import atexit
import os
import posixpath
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from analyzer.errors import CallpathWarning, TransientError
from analyzer.files import write_atomically
from analyzer.progress import report_progress
from analyzer.source.commands import GitError, remote_git
from analyzer.source.repository import Repository, parse_refs
from analyzer.source.urls import web_address, without_credentials

_SOURCE_SUFFIXES = (".go", "go.mod", "go.work", ".yaml", ".yml", ".tpl")
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none")


class Clone(Repository):
    def __init__(self, url: str, git_dir: Path, offline: bool) -> None:
        super().__init__(git_dir, without_credentials(url), web_address(url))
        self._url = url
        self._offline = offline
        self._fresh = False
        if not git_dir.is_dir() or not self._reset_config(git_dir):
            self._replace(f"{self.name} is not in the cache")

    def refresh(self) -> None:
        known = self.refs()
        if self._fresh or self._offline:
            return
        self._fresh = True
        try:
            listing = remote_git(None, self._url, "ls-remote", "--heads", "--tags", "--", self.name)
        except GitError as error:
            warnings.warn(CallpathWarning(f"{error}; using the tags and branches in the cache"), stacklevel=1)
            return
        if parse_refs(listing) != known:
            report_progress(f"fetching {self.name}")
            try:
                self._fetch("--prune", "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
            except GitError:
                self._replace()
            self._refs = None

    def commit(self, revision: str) -> str | None:
        if found := super().commit(revision):
            return found
        self.refresh()
        if not super().commit(revision) and not self._offline and re.fullmatch("[0-9a-f]{40}", revision):
            # A pull request's commit is on no branch, but can be asked for by its full hash.
            with suppress(GitError):
                self._fetch("origin", revision)
        return super().commit(revision)

    def prefetch(self, commits: Sequence[str]) -> None:
        if not self._offline:
            self._fetch_blobs(commits, _is_source)

    def read(self, blob: str, path: str, commit: str) -> bytes:
        if (data := self._stored(blob, path)) is not None:
            return data
        self._need_network(f"{path} of {self.name} at {commit[:12]} is not in the cache")
        with suppress(GitError):
            self._fetch_blobs([commit], _read_along_with(path))
        if self._stored(blob, path) is None:
            self._replace()
            self._fetch_blobs([commit], _read_along_with(path))
        return super().read(blob, path, commit)

    def _git(self, *arguments: str, may_find_nothing: bool = False) -> str:
        try:
            return super()._git(*arguments, may_find_nothing=may_find_nothing)
        except GitError:
            self._replace()
            return super()._git(*arguments, may_find_nothing=may_find_nothing)

    def _fetch_blobs(self, commits: Sequence[str], wanted: Callable[[str], bool]) -> None:
        report_progress(f"fetching files of {self.name}")
        objects = self._git("rev-list", "--objects", "--missing=print", "--no-walk", *commits)
        missing = set(re.findall(r"^\?(\w+)$", objects, re.MULTILINE))
        if not missing:
            return
        blobs = {
            blob for commit in commits for _, blob, path in self.listing(commit) if blob in missing and wanted(path)
        }
        if blobs:
            self._fetch("--stdin", "origin", stdin="\n".join(sorted(blobs)).encode(), negotiate=False)

    def _fetch(self, *arguments: str, stdin: bytes = b"", negotiate: bool = True) -> None:
        # Told which commits we have, a server would take it that we have their blobs too.
        options = () if negotiate else ("-c", "fetch.negotiationAlgorithm=noop")
        with self._locked():
            if not self.git_dir.is_dir():
                self._clone()
            for stale in (*self.git_dir.glob("*.lock"), *self.git_dir.glob("refs/**/*.lock")):
                stale.unlink(missing_ok=True)
            remote_git(self.git_dir, self._url, *options, *_FETCH, *arguments, stdin=stdin)

    def _replace(self, why: str | None = None) -> None:
        """Clone afresh, unless another run has just done so."""
        self._need_network(why or f"the cached clone of {self.name} is damaged")
        self.close()
        self._refs = None
        before = None if why and not self.git_dir.is_dir() else self._identity()
        with self._locked():
            if self._identity() in (before, None):
                self._clone()

    def _identity(self) -> int | None:
        return self.git_dir.stat().st_ino if self.git_dir.is_dir() else None

    def _clone(self) -> None:
        report_progress(f"cloning {self.name}")
        for abandoned in self.git_dir.parent.glob(f"{self.git_dir.name}.*.tmp"):
            shutil.rmtree(abandoned, ignore_errors=True)
        scratch = Path(tempfile.mkdtemp(".tmp", f"{self.git_dir.name}.", self.git_dir.parent))
        try:
            options = ("--bare", "--progress", "--filter=blob:none", "--template=", "--origin=origin")
            remote_git(None, self._url, "clone", *options, "--", self.name, str(scratch / "new"))
            self._reset_config(scratch / "new")
            with suppress(FileNotFoundError):
                self.git_dir.rename(scratch / "old")
            (scratch / "new").rename(self.git_dir)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        self._fresh = True

    def _reset_config(self, git_dir: Path) -> bool:
        """A git config can name programs to run, so one in the cache is never trusted. False if it cannot be set."""
        try:
            found = (git_dir / "config").read_bytes()
            url = self.name.replace("\\", "\\\\").replace('"', '\\"')
            config = (
                "[core]\nrepositoryformatversion = 1\nbare = true\n"
                f'[remote "origin"]\nurl = "{url}"\npromisor = true\npartialclonefilter = blob:none\n'
            ).encode()
            config += b"".join(b"[extensions]\n%b\n" % line for line in _FORMATS if line in found)
            if found != config:
                write_atomically(git_dir / "config", config)
        except OSError:
            return False
        return True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            if not _can_write_in(self.git_dir.parent):
                self.close()
                self.git_dir = Path(tempfile.mkdtemp(prefix="callpath-")) / self.git_dir.name
                atexit.register(shutil.rmtree, self.git_dir.parent, ignore_errors=True)
            with FileLock(f"{self.git_dir}.lock"):
                yield
        except OSError as error:
            message = f"cannot write to {self.git_dir.parent}: {error.strerror}"
            raise TransientError(message, "free some space, or choose another --cache-dir") from None

    def _need_network(self, why: str) -> None:
        if self._offline:
            raise TransientError(why, "run once without --offline, or give a local clone")


_FORMATS = (b"objectformat = sha256", b"refstorage = reftable")


def _can_write_in(directory: Path) -> bool:
    with suppress(OSError):
        directory.mkdir(parents=True, exist_ok=True)
    return directory.is_dir() and os.access(directory, os.W_OK)


def _is_source(path: str) -> bool:
    return path.endswith(_SOURCE_SUFFIXES) and not path.endswith("_test.go") and "/vendor/" not in f"/{path}"


def _read_along_with(path: str) -> Callable[[str], bool]:
    """Whoever reads one file is about to read these too."""
    if _is_source(path):
        return _is_source
    if vendored := re.match(r"(.*/)?vendor/([^/]+/){1,2}", path):
        return lambda other: other.startswith(vendored[0])
    return lambda other: posixpath.dirname(other) == posixpath.dirname(path)
