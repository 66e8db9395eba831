"""The cache directory: clones, and compressed entries that are only ever data."""

import hashlib
import os
import re
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from analyzer.errors import CallpathError
from analyzer.files import write_atomically

T = TypeVar("T")

SECTIONS = ("repositories", "manifests", "profiles")
_DIGEST_LENGTH = 32
_OURS = re.compile(rf"[0-9a-f]{{{_DIGEST_LENGTH}}}\.(git|entry)")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:_DIGEST_LENGTH]


def pack(value: object) -> bytes:
    """zlib's checksum is what tells a truncated or garbled entry from a good one."""
    return zlib.compress(msgspec.json.encode(value), 1)


def unpack(data: bytes, shape: type[T]) -> T:
    return msgspec.json.decode(zlib.decompress(data), type=shape)


class Cache:
    def __init__(self, directory: str | Path | None = None) -> None:
        directory = directory or os.environ.get("CALLPATH_CACHE")
        if not directory:
            from platformdirs import user_cache_dir

            directory = user_cache_dir("callpath")
        self.root = Path(os.path.abspath(os.path.expanduser(directory)))

    def clone_directory(self, public_url: str) -> Path:
        name = re.sub(r"[^\w-]+", "-", "-".join(public_url.removesuffix(".git").split("/")[-2:]))[-60:].strip("-")
        return self.root / "repositories" / f"{name}-{digest(public_url)}.git"

    def load(self, section: str, key: str, shape: type[T]) -> T | None:
        """None for an entry that is absent or damaged."""
        with suppress(OSError, zlib.error, msgspec.DecodeError):
            stored_key, value = unpack(self._entry(section, key).read_bytes(), tuple[str, msgspec.Raw])
            if stored_key == key:
                return msgspec.json.decode(value, type=shape)
        return None

    def store(self, section: str, key: str, value: object) -> None:
        """A cache that is full or read-only only makes the next run slower."""
        path = self._entry(section, key)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, pack((key, value)))

    def contents(self, section: str) -> list[Path]:
        """Only what callpath wrote: the directory may be one that holds other things too."""
        return sorted(path for path in (self.root / section).glob("*") if _OURS.search(path.name))

    def clear(self, section: str) -> None:
        try:
            for path in self.contents(section):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
        except OSError as error:
            raise CallpathError(f"cannot clear {self.root / section}: {error.strerror}") from None

    def _entry(self, section: str, key: str) -> Path:
        return self.root / section / f"{key}.entry"
