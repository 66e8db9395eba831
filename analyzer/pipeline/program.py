"""The program that a selection means: its profile, its repository and its versions."""

import os
from functools import cached_property
from pathlib import Path
from typing import Self

from analyzer.documents import read_text
from analyzer.errors import CallpathError
from analyzer.pipeline.fingerprint import analyzer_fingerprint
from analyzer.pipeline.selection import Selection, is_directory, is_range
from analyzer.source.cache import Cache, digest
from analyzer.source.repositories import Repositories
from analyzer.source.repository import Repository
from analyzer.source.tree import ancestors, join
from analyzer.source.versions import Revision, Versions
from analyzer.targets.loading import builtin_files, parse_profile, profile_file
from analyzer.targets.profile import Profile


class Program:
    """Looks nothing up until it is asked. Use it in a `with` block, which ends the git processes that it starts."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.cache = Cache(selection.cache_dir)
        self.repositories = Repositories(self.cache, selection.offline)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.repositories.close()

    @cached_property
    def builtin_profiles(self) -> list[Profile]:
        return [self._profile(path) for path in builtin_files().values()]

    @cached_property
    def named_profile(self) -> Profile | None:
        return self._profile(profile_file(self.selection.target)) if self.selection.target else None

    @cached_property
    def repository_profile(self) -> Profile | None:
        """The profile of every tag, branch and commit; None if each one's module path is to decide."""
        if self.named_profile or self.selection.repo is not None:
            return self.named_profile
        return next(profile for profile in self.builtin_profiles if profile.default)

    @cached_property
    def repository(self) -> Repository:
        place = self.selection.repo
        if place is None and self.repository_profile:
            place = self.repository_profile.repo
        if place is None:
            raise CallpathError(f"{self.selection.target} names no repo", "add one, or give --repo or a directory")
        return self.repositories.open(place)

    @cached_property
    def versions(self) -> Versions:
        if self.repository_profile:
            return Versions(self.repository, [self.repository_profile.tag_prefix])
        by_go_convention = [f"{directory}/" for directory in ancestors(join(self.selection.main or "")) if directory]
        by_profile = [profile.tag_prefix for profile in self.builtin_profiles if profile.tag_prefix]
        return Versions(self.repository, [*by_go_convention, *by_profile, ""])

    @cached_property
    def supplied_modules(self) -> dict[str, str | None]:
        """The modules of `--follow`, each with its URL or directory if one was given."""
        pairs = [option.partition("=") for option in self.selection.follow]
        if any(not module or ":" in module for module, _, _ in pairs):
            raise CallpathError("--follow takes a module's path first", "write --follow MODULE or --follow MODULE=URL")
        return {module: os.path.expanduser(place) or None for module, _, place in pairs}

    def resolve(self, version: str) -> Revision | str:
        """A revision of the repository, or a directory."""
        if "://" in version:
            raise CallpathError("a URL is not a version", "give it as --repo URL, with a tag, branch or commit")
        if is_range(version):
            raise CallpathError(f"{version} is a range, where one version is needed")
        return version if is_directory(version) else self.versions.resolve(version)

    def expand(self, version: str) -> list[str]:
        """The releases of a range, or else the one version."""
        if not is_range(version):
            return [version]
        first, _, last = version.partition("..")
        if releases := self.versions.releases(first, last):
            return releases
        raise CallpathError(f"no release of {self.repository.name} is in {version}")

    def _profile(self, path: Path) -> Profile:
        """Cached, because importing a YAML parser would be a good part of answering a repeated question."""
        text = read_text(path)
        key = digest(analyzer_fingerprint(), os.path.abspath(path), text)
        profile = self.cache.load("profiles", key, Profile)
        if profile is None:
            profile = parse_profile(text, path)
            if path in builtin_files().values():  # A user's may hold credentials.
                self.cache.store("profiles", key, profile)
        return profile
