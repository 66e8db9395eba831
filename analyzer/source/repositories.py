"""Open repositories by URL or directory, each once."""

import os
from pathlib import Path
from urllib.parse import unquote

from analyzer.errors import CallpathError, TransientError
from analyzer.source.cache import Cache
from analyzer.source.commands import local_git
from analyzer.source.repository import Repository
from analyzer.source.urls import is_url, repository_of_module, web_address, without_credentials


class Repositories:
    def __init__(self, cache: Cache, offline: bool) -> None:
        self._cache = cache
        self._offline = offline
        self._open: dict[str, Repository] = {}

    def open(self, place: str) -> Repository:
        if place not in self._open:
            if place.startswith("-") or not place.isprintable() or not place:
                raise CallpathError(f'"{without_credentials(place)}" is not a URL or a directory')
            like_a_module = repository_of_module(place) and not os.path.exists(place)
            url = f"https://{place}" if like_a_module else place
            self._open[place] = self._at_url(url) if is_url(url) else _in_directory(place)
        return self._open[place]

    def close(self) -> None:
        for repository in self._open.values():
            repository.close()

    def _at_url(self, url: str) -> Repository:
        public = without_credentials(url)
        rewritten = local_git(None, "ls-remote", "--get-url", "--", public).strip()
        path = unquote(rewritten.removeprefix("file://")) if rewritten.startswith("file://") else rewritten
        if rewritten != public and not is_url(path):
            git_dir = git_directory(path) or git_directory(path.rstrip("/").removesuffix(".git"))
            if not (git_dir := git_dir or git_directory(f"{path}.git")):
                raise TransientError(f"git's insteadOf maps {public} to {path}, which is not a repository")
            return Repository(git_dir, public, web_address(public))

        from analyzer.source.clone import Clone

        return Clone(url, self._cache.clone_directory(public), self._offline)


def git_directory(directory: str) -> Path | None:
    """The git directory of a work tree's root or of a bare repository. Parents are not searched."""
    root = os.path.abspath(os.path.expanduser(directory))
    if os.path.exists(f"{root}/.git"):
        return Path(root, ".git")
    return Path(root) if os.path.isfile(f"{root}/HEAD") and os.path.isdir(f"{root}/objects") else None


def _in_directory(directory: str) -> Repository:
    git_dir = git_directory(directory)
    if git_dir is None:
        hint = "give a URL in full (https://...), or a repository's root; plain source is a VERSION, as in ./dir"
        raise TransientError(f"{directory} is not a git repository", hint)
    origin = local_git(git_dir, "config", "--get", "remote.origin.url", may_find_nothing=True)
    return Repository(git_dir, directory, web_address(origin.strip()))
