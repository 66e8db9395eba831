from pathlib import Path

import pytest

from analyzer.iam.read import load_policies


@pytest.fixture
def read(tmp_path, monkeypatch):
    """`read({"a.tf": text, ...})` writes the files and reads the first, or `path`."""
    monkeypatch.chdir(tmp_path)

    def load(files, *, path=None, select=(), variables=None, **hints):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_policies([Path(path or next(iter(files)))], select, variables, **hints)

    return load
