"""Cached manifests, and the test of whether one still holds.

The key covers all that is known before reading source: the analyzer, its data, the profile, the options and the
commit. The entry records what analysis then met that a commit does not fix: followed modules' tags, and directories.
"""

import os

import msgspec
from msgspec import Struct

from analyzer.errors import CallpathError
from analyzer.manifest.model import Manifest
from analyzer.pipeline.fingerprint import analyzer_fingerprint
from analyzer.pipeline.program import Program
from analyzer.source.cache import digest
from analyzer.source.directory import Observations
from analyzer.source.repositories import git_directory
from analyzer.source.repository import Resolution
from analyzer.source.urls import is_url, without_credentials
from analyzer.source.versions import Revision

SECTION = "manifests"


class Entry(Struct, frozen=True):
    encoded_manifest: msgspec.Raw
    warnings: tuple[str, ...]
    resolutions: tuple[Resolution, ...]
    directories: tuple[Observations, ...]
    refusal: tuple[str, str | None] | None = None
    """The message and hint of an analysis that ended without a manifest, and would again."""

    @property
    def error(self) -> CallpathError | None:
        return CallpathError(*self.refusal) if self.refusal else None

    def manifest(self) -> Manifest:
        if self.error:
            raise self.error
        return msgspec.json.decode(self.encoded_manifest, type=Manifest)


def entry_key(program: Program, source: Revision | str) -> str:
    if isinstance(source, str):
        origin: object = (os.path.realpath(os.path.expanduser(source)), program.named_profile)
    else:
        origin = (source, program.repository.address, program.repository_profile)
    supplied = [(module, place and _identity(place)) for module, place in sorted(program.supplied_modules.items())]
    return digest(analyzer_fingerprint(), origin, program.selection.main, supplied)


def current_entry(program: Program, source: Revision | str) -> Entry | None:
    entry = program.cache.load(SECTION, entry_key(program, source), Entry)
    if entry is None or not all(directory.still_hold() for directory in entry.directories):
        return None
    return entry if all(_still_resolves(program, resolution) for resolution in entry.resolutions) else None


def _identity(place: str) -> object:
    return without_credentials(place) if is_url(place) else (os.path.realpath(place), git_directory(place))


def _still_resolves(program: Program, resolution: Resolution) -> bool:
    if resolution.commit.startswith(resolution.revision):
        return True
    named = program.named_profile.follow.values() if program.named_profile else ()
    given = [place for place in (*program.supplied_modules.values(), *named) if place]
    place = next((place for place in given if without_credentials(place) == resolution.place), resolution.place)
    try:
        return program.repositories.open(place).commit(resolution.revision) == resolution.commit
    except CallpathError:
        return False
