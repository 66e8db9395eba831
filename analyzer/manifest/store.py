"""Manifests as JSON and YAML files."""

from pathlib import Path
from typing import Any

import msgspec

from analyzer.documents import parse_documents, parse_json, plain_scalar, read_text
from analyzer.errors import CallpathError
from analyzer.manifest.model import SCHEMA_VERSION, Manifest

_REMAKE = "write one with `callpath manifest VERSION -o FILE`"


def dump_json(value: object) -> bytes:
    """Indented JSON of a manifest, or of any other structs and plain values."""
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def dump_yaml(value: object) -> bytes:
    import yaml

    class Dumper(yaml.CSafeDumper):
        pass

    def represent_text(dumper: Any, text: str) -> Any:
        # PyYAML would leave `y` and `1e3` bare, which Go's YAML readers, and ours, take for other types.
        return dumper.represent_scalar("tag:yaml.org,2002:str", text, None if plain_scalar(text) == text else "'")

    Dumper.add_representer(str, represent_text)
    plain = msgspec.json.decode(msgspec.json.encode(value))
    return yaml.dump(plain, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=2**20).encode()


def dump_manifest(manifest: Manifest, format: str = "json") -> bytes:
    return dump_yaml(manifest) if format == "yaml" else dump_json(manifest)


def read_manifest(path: str | Path) -> Manifest:
    name, text = str(path), read_text(path)
    if not name.lower().endswith(".json"):
        documents = parse_documents(text, name)
        return _convert(documents[0] if len(documents) == 1 else None, name)
    try:
        manifest = msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, RecursionError):
        # The slower reader says what is wrong, and on which line.
        return _convert(parse_json(text, name), name)
    _check_version(manifest.schema_version, name)
    return manifest


def _convert(document: object, name: str) -> Manifest:
    if not isinstance(document, dict) or "schema_version" not in document:
        raise CallpathError(f"{name} is not a callpath manifest", _REMAKE)
    _check_version(document["schema_version"], name)
    try:
        return msgspec.json.decode(msgspec.json.encode(document), type=Manifest)
    except (msgspec.DecodeError, UnicodeEncodeError) as error:
        raise CallpathError(f"{name} is not a valid manifest: {error}", _REMAKE) from None


def _check_version(version: object, name: str) -> None:
    if version != SCHEMA_VERSION:
        message = f"{name} has schema_version {version!r}, and this callpath reads {SCHEMA_VERSION}"
        raise CallpathError(message, f"upgrade callpath, or {_REMAKE}")
