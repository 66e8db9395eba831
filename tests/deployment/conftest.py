import textwrap
from pathlib import Path

import pytest

from analyzer.deployment.load import load_deployment
from tests.deployment.made_up import widget_manifest


@pytest.fixture(scope="session")
def widget():
    return widget_manifest()


@pytest.fixture
def write(tmp_path, monkeypatch):
    """`write({name: text})` makes files in the working directory, and gives their names."""
    monkeypatch.chdir(tmp_path)

    def files(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return list(texts)

    return files


@pytest.fixture
def deploy(widget, write):
    """A deployment of widget from texts, saved as 1.yaml, 2.yaml and so on, or from named `files`."""

    def load(*texts, files=None, paths=None, manifest=widget, **options):
        names = write({f"{number}.yaml": text for number, text in enumerate(texts, 1)} | (files or {}))
        return load_deployment(manifest, paths or names, **options)

    return load
