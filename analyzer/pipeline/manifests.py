"""Turn VERSIONs into manifests: from a stored file, from the cache, or by analysis.

Each step imports its modules only when it is reached, since a repeated question is over sooner than they load.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from analyzer.errors import CallpathError, CallpathWarning
from analyzer.manifest.model import Manifest
from analyzer.manifest.store import read_manifest
from analyzer.pipeline.selection import Selection, is_stored
from analyzer.progress import report_progress

if TYPE_CHECKING:
    from analyzer.pipeline.entries import Entry


class Outcome(NamedTuple):
    """One version's manifest, or the reason that it has none."""

    version: str
    """The tag in full, or the branch, commit, directory or file as it was given."""
    manifest: Manifest | None
    error: CallpathError | None = None


def get_manifest(version: str, selection: Selection) -> Manifest:
    if is_stored(version):
        return read_manifest(version)

    from analyzer.pipeline.entries import current_entry
    from analyzer.pipeline.program import Program

    with Program(selection) as program:
        source = program.resolve(version)
        entry = current_entry(program, source)
        if entry is None:
            report_progress(f"analysing {version}")
            from analyzer.pipeline.analysis import analyse

            entry = analyse(program, source)
    return _unwrap(entry)


def get_outcomes(versions: Sequence[str], selection: Selection, every_tag: bool = False) -> Iterator[Outcome]:
    """One outcome for each version, each release of a range and, if asked, each tag; in that order, without repeats.

    A name that means nothing raises before any work is done. Only one decoded manifest is held at a time.
    """
    from analyzer.pipeline.entries import Entry, current_entry
    from analyzer.pipeline.program import Program
    from analyzer.source.cache import pack, unpack

    with Program(selection) as program:
        names = [name for version in versions for name in program.expand(version)]
        names += program.versions.tags() if every_tag else []
        sources = list(dict.fromkeys(name if is_stored(name) else program.resolve(name) for name in names))
        stored = {source: read_manifest(source) for source in sources if isinstance(source, str) and is_stored(source)}

        results: dict[int, bytes | CallpathError] = {}
        unknown = {}
        for index, source in enumerate(sources):
            if source in stored:
                continue
            if entry := current_entry(program, source):
                results[index] = pack(entry)
            else:
                unknown[index] = source
        if unknown:
            from analyzer.pipeline.workers import analyse_many

            finishing = enumerate(analyse_many(program, unknown), 1)
            report_progress(f"analysing {len(unknown)} versions")

        for index, source in enumerate(sources):
            name = source if isinstance(source, str) else source.ref
            while index in unknown and index not in results:
                done, (finished, result) = next(finishing)
                results[finished] = result
                report_progress(f"analysed {done} of {len(unknown)} versions")
            if source in stored:
                yield Outcome(name, stored[name])
            elif isinstance(result := results.pop(index), CallpathError):
                yield Outcome(name, None, result)
            elif (entry := unpack(result, Entry)).error:
                yield Outcome(name, None, entry.error)
            else:
                yield Outcome(name, _unwrap(entry))


def releases_between(old: str, new: str, selection: Selection) -> list[str]:
    """The release tags from `old` to `new` inclusive, in version order. An empty end is open."""
    from analyzer.pipeline.program import Program

    with Program(selection) as program:
        return program.versions.releases(old, new)


def _unwrap(entry: "Entry") -> Manifest:
    for message in entry.warnings:
        warnings.warn(CallpathWarning(message), stacklevel=1)
    return entry.manifest()
