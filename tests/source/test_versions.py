import pytest

from analyzer.errors import CallpathError
from analyzer.pipeline.program import Program
from analyzer.pipeline.selection import Selection
from tests.repositories import git

TAGS = ["v0.9.0", "v0.10.0-rc.2", "v0.10.0-rc.10", "v0.10.0", "v0.10.1", "v1.0.0", "v1.1.0", "v2.0.0-rc.1", "nightly"]


@pytest.fixture
def program(repo):
    for tag in TAGS:
        git(repo.path, "tag", "--force", tag)
    return Program(Selection(repo=str(repo.path)))


def test_order_ranges_and_spellings(program):
    assert program.versions.tags() == TAGS
    assert program.expand("0.9.0..v1.0.0") == ["v0.9.0", "v0.10.0", "v0.10.1", "v1.0.0"]
    assert program.expand("v1.0.0..") == program.expand("v1.0.0..latest") == ["v1.0.0", "v1.1.0"]
    assert program.expand("..v0.10.0") == ["v0.9.0", "v0.10.0"]
    refs = [program.resolve(name).ref for name in ("latest", "1.0.0", "nightly", "main")]
    assert refs == ["v1.1.0", "v1.0.0", "nightly", "main"]


def test_commits_and_expressions(program, repo):
    first = git(repo.path, "rev-parse", "HEAD~1")
    assert {program.resolve(name).commit for name in (first, first[:8], "HEAD~1")} == {first}


@pytest.mark.parametrize(
    ("name", "closest"),
    [("v0.10", "v0.10.0"), ("0.10.7", "v0.10.1"), ("v0.11.0", "v0.10.1"), ("v1.5.0", "v1.1.0"), ("mian", "main")],
)
def test_an_unknown_name_suggests_the_nearest(program, name, closest):
    with pytest.raises(CallpathError) as caught:
        program.resolve(name)
    assert caught.value.hint.endswith(f" is {closest}")


@pytest.mark.parametrize(
    ("text", "message"),
    [("v1.1.0..v1.0.0", "backwards"), ("v1.0.0..main", "not a version tag"), ("v2.0.0-rc.1..", "no release")],
)
def test_bad_ranges(program, text, message):
    with pytest.raises(CallpathError, match=message):
        program.expand(text)


@pytest.mark.parametrize("name", ["--all", "-h", "--output=x", ":/change", "HEAD:go.mod", "", "a\nb"])
def test_a_ref_is_never_an_option_or_a_search(program, name):
    with pytest.raises(CallpathError, match="no tag, branch or commit"):
        program.resolve(name)


@pytest.mark.parametrize("prefix", ["cluster-autoscaler-", "tool/v"])
def test_prefixed_tags_win_over_other_programs_tags(repo, prefix):
    commit = repo.commit({}, f"{prefix}1.0.0")
    repo.commit({}, f"{prefix}chart-9.0.0")
    versions = Program(Selection(repo=str(repo.path), main="tool/cmd")).versions
    assert versions.tags() == [f"{prefix}1.0.0"]
    for name in ("1.0.0", "v1.0.0", "latest", f"{prefix}1.0.0"):
        assert versions.resolve(name) == (f"{prefix}1.0.0", commit)
