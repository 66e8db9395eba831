"""Find packages by import path, and remember those that should be in the source and are not."""

from analyzer.manifest.model import Gap, Source
from analyzer.source.gomod import module_directory
from analyzer.source.mains import is_go_source
from analyzer.source.modules import Layout, ModuleRoot
from analyzer.source.tree import ancestors, join
from analyzer.source.workspace import PackageDirectory


class ModuleWorkspace:
    """Implements `Workspace`."""

    def __init__(self, source: Source, layout: Layout) -> None:
        self.source = source
        self.tree = layout.tree
        self.layout = layout
        self.gaps: list[Gap] = []
        """For code that was asked for, and that Go would have needed too."""
        self._located: dict[str, PackageDirectory | None] = {}

    def locate(self, import_path: str) -> PackageDirectory | None:
        if import_path not in self._located:
            self._located[import_path] = self._search(import_path)
        return self._located[import_path]

    def _search(self, import_path: str) -> PackageDirectory | None:
        roots, main = self.layout.roots, self.layout.main
        modules = [module for module in ancestors(import_path) if module in roots or module in main.requires]
        places = [
            (root, directory)
            for module in modules
            if (root := roots.get(module))
            and _belongs(root, directory := join(root.directory, import_path.removeprefix(module).lstrip("/")))
        ]
        for root, directory in places:
            for link in filter(is_go_source, root.tree.broken_links(directory)):
                reason = "this file is a link to no file inside the analysed source"
                self.gaps.append(Gap("parse-error", root.tree.location(link, 1), reason))
            if any(map(is_go_source, root.tree.files(directory))):
                return PackageDirectory(root.tree, directory)
        if places and len(places) == len(modules):
            reason = f"{import_path} is imported but is not in the source: is it generated, a submodule or a link?"
            self.gaps.append(Gap("unfollowed-module", self.tree.location(join(main.directory, "go.mod"), 1), reason))
        return None


def _belongs(root: ModuleRoot, directory: str) -> bool:
    """A directory with a go.mod of its own is another module, whatever its path says."""
    owner = module_directory(root.tree, directory)
    return root.vendored or owner is None or len(owner) <= len(root.directory)
