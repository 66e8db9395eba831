"""A directory of manifests, with an index of their checksums."""

import hashlib
import os
from pathlib import Path
from urllib.parse import quote

import msgspec
from msgspec import Struct

from analyzer.documents import read_bytes, read_text
from analyzer.errors import CallpathError, TransientError
from analyzer.files import write_atomically
from analyzer.manifest.model import SCHEMA_VERSION, Manifest
from analyzer.manifest.store import dump_json, dump_manifest
from analyzer.source.versions import version_order

INDEX = "index.json"


class Listed(Struct, frozen=True):
    ref: str
    commit: str | None
    sha256: str


class Index(Struct, forbid_unknown_fields=True):
    schema_version: int
    manifests: dict[str, Listed]
    """By file name."""
    skipped: dict[str, str]
    """The reason that each of these versions has no manifest."""


class ManifestDirectory:
    """Adds to what earlier runs wrote. A file that already has the right bytes is not touched."""

    def __init__(self, path: Path, format: str) -> None:
        self._path = path
        self._format = format
        self._index = self._earlier_index()
        self._versions: dict[str, str] = {}
        self.written = 0

    def add(self, version: str, manifest: Manifest) -> None:
        ref = manifest.source.ref or Path(os.path.abspath(version)).name
        name = self._file_name(ref)
        if name == INDEX or self._versions.setdefault(name, version) != version:
            raise CallpathError(f"{version} would overwrite {self._path / name}", "write it to a file of its own")
        data = dump_manifest(manifest, self._format)
        self.written += self._write(name, data)
        self._index.manifests[name] = Listed(ref, manifest.source.commit, hashlib.sha256(data).hexdigest())
        self._index.skipped.pop(ref, None)

    def skip(self, version: str, error: CallpathError) -> None:
        if not isinstance(error, TransientError):
            self._index.skipped[version] = error.message
            self._index.manifests.pop(self._file_name(version), None)

    def finish(self) -> None:
        listed = sorted(self._index.manifests.items(), key=lambda item: (version_order(item[1].ref), item[0]))
        skipped = sorted(self._index.skipped.items(), key=lambda item: version_order(item[0]))
        self._write(INDEX, dump_json(Index(SCHEMA_VERSION, dict(listed), dict(skipped))))

    def _file_name(self, ref: str) -> str:
        return f"{quote(ref, safe='+')}.{self._format}"

    def _earlier_index(self) -> Index:
        """Without the files that have since been removed or changed."""
        path = self._path / INDEX
        if not os.path.exists(path):
            return Index(SCHEMA_VERSION, {}, {})
        try:
            index = msgspec.json.decode(read_text(path), type=Index)
        except (msgspec.DecodeError, RecursionError):
            raise CallpathError(f"{path} is not an index of manifests", "remove it, or choose another -o") from None
        index.manifests = {name: listed for name, listed in index.manifests.items() if self._holds(name, listed)}
        return index

    def _holds(self, name: str, listed: Listed) -> bool:
        path = self._path / name
        return path.name == name and path.is_file() and hashlib.sha256(read_bytes(path)).hexdigest() == listed.sha256

    def _write(self, name: str, data: bytes) -> bool:
        path = self._path / name
        try:
            if path.is_file() and path.read_bytes() == data:
                return False
            self._path.mkdir(parents=True, exist_ok=True)
            write_atomically(path, data)
        except OSError as error:
            raise CallpathError(f"cannot write {path}: {error.strerror}") from None
        return True
