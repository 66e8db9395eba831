"""Turn a VERSION into its manifest."""

from analyzer.manifest.model import Manifest
from analyzer.manifest.store import read_manifest
from analyzer.pipeline.selection import Selection


def get_manifest(version: str, selection: Selection) -> Manifest:
    return read_manifest(version)
