"""Manifests that earlier releases wrote still open, whole. Never regenerate these files."""

import json
from pathlib import Path

import pytest

STORED = sorted(Path(__file__).parent.glob("stored-*.json"))


def leaves(value, path=()):
    if not value or not isinstance(value, dict | list):
        return {path: value}
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, inner in entries for at, leaf in leaves(inner, (*path, key)).items()}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.name)
def test_nothing_is_lost(callpath, path):
    before, after = leaves(json.loads(path.read_text())), leaves(callpath("manifest", path).json)
    assert len(before) > 400
    assert {at: after[at] for at in before} == before
    assert callpath("report", path).status == 0
