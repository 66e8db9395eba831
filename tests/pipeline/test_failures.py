import pytest

from analyzer.errors import CallpathError, TransientError
from analyzer.pipeline import engine


@pytest.mark.parametrize(
    ("failure", "as_commit", "runs"), [(CallpathError, True, 1), (TransientError, True, 3), (CallpathError, False, 3)]
)
def test_only_a_failure_that_would_recur_is_cached(callpath, repo, monkeypatch, tmp_path, failure, as_commit, runs):
    attempts = []

    def fail(*_):
        attempts.append(1)
        raise failure("too deep", "flatten it")

    monkeypatch.setattr(engine, "build_manifest", fail)
    question = ("manifest", "v1.0.0", "--repo", repo.path) if as_commit else ("manifest", repo.path)
    assert callpath(*question) == callpath(*question) == (2, "", "error: too deep\nhint: flatten it\n")
    assert "too deep" in callpath(*question, "-o", f"{tmp_path}/out/").err
    assert len(attempts) == runs
