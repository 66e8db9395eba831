"""Lay out a program's modules: its own, those that it keeps in its tree, and followed ones at their pins."""

import re
import warnings
from collections.abc import Mapping
from typing import NamedTuple

from analyzer.errors import CallpathError, CallpathWarning, TransientError
from analyzer.manifest.model import Module
from analyzer.source.commit import CommitTree
from analyzer.source.directory import DirectoryTree
from analyzer.source.gomod import ModuleFile, Pin, module_at, workspace_of
from analyzer.source.repositories import Repositories, git_directory
from analyzer.source.repository import Resolution
from analyzer.source.tree import FileTree, join
from analyzer.source.urls import is_url, repository_of_module, web_address, without_credentials

_PSEUDO_VERSION = re.compile(r"v.*[.-]\d{14}-([0-9a-f]{12})")


class ModuleRoot(NamedTuple):
    tree: FileTree
    directory: str
    vendored: bool = False


class Layout:
    """Where each module that can be seen is. `known` comes from the profile, `supplied` from `--follow`."""

    def __init__(
        self,
        tree: FileTree,
        main: ModuleFile,
        repositories: Repositories,
        known: Mapping[str, str | None],
        supplied: Mapping[str, str | None],
    ) -> None:
        self.roots = {main.module: ModuleRoot(tree, main.directory)}
        self.modules: list[Module] = []
        self.resolutions: list[Resolution] = []
        self.tree, self.main, self._repositories = tree, main, repositories
        self._known, self._supplied = known, supplied

        pins = self._pins()
        for module, pin in sorted(pins.items()):
            if pin.version is None and not supplied.get(module) and module_at(tree, pin.path):
                self._add(module, ModuleRoot(tree, pin.path))
            elif module in known or module in supplied:
                self._add(module, self._follow(module, pin))
        for module in sorted(supplied.keys() - pins.keys()):
            message = f"--follow {module} has no effect: {join(main.directory, 'go.mod')} does not require it"
            warnings.warn(CallpathWarning(message), stacklevel=1)

    def _pins(self) -> dict[str, Pin]:
        """What each required module stands for, after `replace` and go.work."""
        work = workspace_of(self.tree, self.main) or ModuleFile("")
        pins = {
            module: work.replacement(module, version) or self.main.replacement(module, version) or Pin(module, version)
            for module, version in self.main.requires.items()
        }
        # Go would refuse a replaced module that is not required; seeing its code errs toward "needed".
        pins |= {old.path: new for old, new in self.main.replaces.items() if old.path not in pins and not new.version}
        for directory in work.uses:
            if used := module_at(self.tree, directory):
                pins[used.module] = Pin(directory, None)
        pins.pop(self.main.module, None)
        return pins

    def _add(self, module: str, root: ModuleRoot) -> None:
        self.roots[module] = root
        tree, version = root.tree, self.main.requires.get(module, "")
        if isinstance(tree, CommitTree) and tree is not self.tree:
            self.modules.append(Module(module, version, tree.address, tree.commit))
        else:
            self.modules.append(Module(module, version, None, None))

    def _follow(self, module: str, pin: Pin) -> ModuleRoot:
        supplied = self._supplied.get(module)
        vendored = join(self.main.directory, "vendor", module)
        if not supplied and self.tree.walk(vendored):
            return ModuleRoot(self.tree, vendored, vendored=True)
        home = self._known.get(pin.path) or repository_of_module(pin.path) if pin.version else None
        place = supplied or home
        how = f"supply it with --follow {module}=DIR (a clone, or its source at that version) or --follow {module}=URL"
        if place is None and pin.version is None:
            raise CallpathError(
                f"go.mod replaces {module} with {pin.path}, which is no module in the analysed tree", how
            )
        if place is None:
            raise CallpathError(f"the repository of {pin.path} {pin.version} is not known", how)
        try:
            if not is_url(place) and (pin.version is None or not git_directory(place)):
                return _root_in(DirectoryTree(place, module=module), module, pin, place)
            return _root_in(self._pinned_tree(module, pin, place, home), module, pin, "its repository")
        except CallpathError as error:
            raise TransientError(f"cannot get {module} {pin.version or ''}: {error}", how) from None

    def _pinned_tree(self, module: str, pin: Pin, place: str, home: str | None) -> CommitTree:
        if pin.version is None:
            raise CallpathError("go.mod replaces it with a directory, so there is no version to fetch")
        repository = self._repositories.open(place)
        for revision in _revisions(pin.path, pin.version):
            if commit := repository.commit(revision):
                self.resolutions.append(Resolution(without_credentials(place), revision, commit))
                return CommitTree(repository, commit, repository.address or web_address(home or ""), module)
        shallow = ", which is a shallow clone" if repository.is_shallow() else ""
        raise CallpathError(f"that version is not in {repository.name}{shallow}")


def _revisions(module: str, version: str) -> list[str]:
    """What git may call a version. A module below its repository's root has its directory in its tags."""
    version = version.removesuffix("+incompatible")
    if pseudo := _PSEUDO_VERSION.fullmatch(version):
        return [pseudo[1]]
    return [join(directory, version) for directory in _possible_directories(re.sub(r"/v\d+$", "", module))]


def _possible_directories(module: str) -> list[str]:
    """Longest first, ending with the root."""
    parts = module.split("/")
    first = 3 if repository_of_module(module) else 2
    return ["/".join(parts[start:]) for start in range(first, len(parts))] + [""]


def _root_in(tree: FileTree, module: str, pin: Pin, name: str) -> ModuleRoot:
    path = pin.path if pin.version else module
    for directory in _possible_directories(path) + _possible_directories(re.sub(r"/v\d+$", "", path)):
        if (found := module_at(tree, directory)) and found.module in (module, path):
            return ModuleRoot(tree, directory)
    if other := module_at(tree, ""):
        raise CallpathError(f"{name} holds the module {other.module}")
    if not any(file.endswith(".go") for file in tree.walk("")):
        raise CallpathError(f"{name} holds no Go source")
    return ModuleRoot(tree, "")
