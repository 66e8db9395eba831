"""Open one version of a program for analysis."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from analyzer.documents import decode_text
from analyzer.errors import CallpathError, CallpathWarning
from analyzer.manifest.model import Source
from analyzer.pipeline.program import Program
from analyzer.pipeline.selection import Selection
from analyzer.source.commit import CommitTree
from analyzer.source.directory import DirectoryTree
from analyzer.source.gomod import module_at, module_directory
from analyzer.source.mains import named_main, only_main
from analyzer.source.modules import Layout
from analyzer.source.packages import ModuleWorkspace
from analyzer.source.tree import FileTree, ancestors, join
from analyzer.source.urls import web_address
from analyzer.source.versions import Revision
from analyzer.source.workspace import Workspace
from analyzer.targets.loading import OWN_PROFILE, parse_profile
from analyzer.targets.profile import Profile


@contextmanager
def open_workspace(
    version: str,
    *,
    target: str | None = None,
    repo: str | None = None,
    main: str | None = None,
    follow: Sequence[str] = (),
    cache_dir: str | Path | None = None,
    offline: bool = False,
) -> Iterator[tuple[Workspace, Profile]]:
    """The workspace and profile of a tag, branch, commit or directory."""
    selection = Selection(target, repo, main, tuple(follow), str(cache_dir) if cache_dir else None, offline)
    with Program(selection) as program:
        yield open_source(program, program.resolve(version))


def open_source(program: Program, source: Revision | str) -> tuple[ModuleWorkspace, Profile]:
    """Open a revision of the program's repository, or a directory."""
    main = program.selection.main
    tree: FileTree
    if isinstance(source, str):
        tree, profile = directory_tree(program, source)
        mains = [] if main is None else list(dict.fromkeys([main, join(tree.seen.mount, main) or "."]))
        name, address, ref, commit = source, None, None, None
    else:
        tree = CommitTree(program.repository, source.commit)
        profile = program.repository_profile or _recognise(program, tree)
        mains = [] if main is None else [main]
        address = tree.address = program.repository.address or web_address(profile.repo or "")
        name, (ref, commit) = f"{program.repository.name} at {source.ref}", source

    candidates = mains or profile.main
    package = named_main(tree, candidates, name) if candidates else only_main(tree, name)
    directory = module_directory(tree, package)
    module = None if directory is None else module_at(tree, directory)
    if module is None:
        hint = "give the directory that holds go.mod, and the package with --main" if commit is None else None
        raise CallpathError(f"the main package {package or '.'} of {name} is in no Go module: there is no go.mod", hint)

    layout = Layout(tree, module, program.repositories, profile.follow, program.supplied_modules)
    import_path = join(module.module, package.removeprefix(module.directory).lstrip("/"))
    described = Source(address, ref, commit, profile.name, import_path, tuple(layout.modules))
    return ModuleWorkspace(described, layout), profile


def directory_tree(program: Program, directory: str) -> tuple[DirectoryTree, Profile]:
    """A module that its repository keeps below the root is put in that place, where the profile's paths expect it."""
    tree = DirectoryTree(os.path.expanduser(directory))
    profile = program.named_profile or _recognise(program, tree)
    if profile.directory and not tree.has(join(profile.directory, "go.mod")) and tree.has("go.mod"):
        tree = DirectoryTree(tree.seen.root, mount=join(profile.directory))
    return tree, profile


def _recognise(program: Program, tree: FileTree) -> Profile:
    """The built-in profile that claims the source's module path, or else the source's own."""
    for profile in program.builtin_profiles:
        start = profile.directory if program.selection.main is None else join(program.selection.main)
        module = next(filter(None, (module_at(tree, directory) for directory in ancestors(start))), None)
        if module and module.module in profile.modules:
            return profile
    return _own_profile(tree) if tree.has(OWN_PROFILE) else Profile()


def _own_profile(tree: FileTree) -> Profile:
    """Without the fields that lead elsewhere: analysed source may not choose what is read or contacted."""
    profile = parse_profile(decode_text(tree.read(OWN_PROFILE), OWN_PROFILE), Path(OWN_PROFILE))
    if profile.follow:
        message = f"`follow` in {OWN_PROFILE} is not used unless you name the file with --target"
        warnings.warn(CallpathWarning(message), stacklevel=1)
    return replace(profile, repo=None, follow={}, directory="")
