"""Analyse one version, and cache the result. Importing this module is what loads the engine."""

import warnings
from contextlib import suppress
from typing import NamedTuple

import msgspec

from analyzer.deployment.crds import preload_crds
from analyzer.errors import CallpathError, CallpathWarning, TransientError
from analyzer.golang import program as golang
from analyzer.manifest.model import Manifest
from analyzer.pipeline import engine
from analyzer.pipeline.entries import SECTION, Entry, entry_key
from analyzer.pipeline.opening import open_source
from analyzer.pipeline.program import Program
from analyzer.source.directory import DirectoryTree
from analyzer.source.packages import ModuleWorkspace
from analyzer.source.versions import Revision
from analyzer.targets.profile import Profile


class Prepared(NamedTuple):
    workspace: ModuleWorkspace
    profile: Profile
    code: golang.Program | None = None


def analyse(program: Program, source: Revision | str, prepared: Prepared | None = None) -> Entry:
    with warnings.catch_warnings(record=True, action="always", category=CallpathWarning) as caught:
        workspace, profile, code = prepared or Prepared(*open_source(program, source))
        trees = dict.fromkeys(root.tree for root in workspace.layout.roots.values())
        try:
            manifest, refusal = _build(code or engine.load(workspace, profile), workspace, profile), None
        except CallpathError as error:
            # A directory can fail for reasons that its content does not show, such as a file's mode.
            if isinstance(error, TransientError) or any(isinstance(tree, DirectoryTree) for tree in trees):
                raise
            manifest, refusal = None, (error.message, error.hint)
    entry = Entry(
        msgspec.Raw(msgspec.json.encode(manifest)),
        tuple(str(warning.message) for warning in caught or () if warning.category is CallpathWarning),
        tuple(workspace.layout.resolutions),
        tuple(tree.seen for tree in trees if isinstance(tree, DirectoryTree)),
        refusal,
    )
    program.cache.store(SECTION, entry_key(program, source), entry)
    return entry


def prepare(program: Program, source: Revision | str) -> Prepared | None:
    """Parse and lower a version's files, which stay in memory for the next version.

    None if that warns or fails: the analysis will meet the same, and report it.
    """
    with suppress(Exception), warnings.catch_warnings(record=True, action="always", category=CallpathWarning) as caught:
        workspace, profile = open_source(program, source)
        code = engine.load(workspace, profile)
        for file in code.files():
            file.syntax.lower()
        preload_crds(workspace.tree, profile)
        return None if caught else Prepared(workspace, profile, code)
    return None


def _build(code: golang.Program, workspace: ModuleWorkspace, profile: Profile) -> Manifest:
    manifest = engine.build_manifest(code, workspace, profile)
    unread = sorted(set(workspace.gaps), key=lambda gap: (gap.at.file, gap.reason))
    return msgspec.structs.replace(manifest, gaps=(*manifest.gaps, *unread))
