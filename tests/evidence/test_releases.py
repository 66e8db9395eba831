"""Dating, history and quotations, on small repositories."""

import random
import re
import shutil
from pathlib import Path

import pytest

from analyzer.evidence import dating
from analyzer.evidence.quotes import comment_above, condition_in, enclosing_comment, message_in, receiver_comment
from tests.repositories import EMPTY_MAIN, calling, git, program

SUBNETS = "ec2:DescribeSubnets"
BEFORE = program("DescribeVpcs")
AFTER = {**BEFORE, "more.go": calling("DescribeSubnets", function="init")}


def introduced(callpath, repo, old, new):
    return callpath("diff", old, new, "--repo", repo.path, "--format", "json").json["introduced"]


def test_the_search_finds_any_arrival_in_few_steps():
    chance = random.Random(1)
    for _ in range(200):
        releases = [
            f"ec2/v1.{minor}.{patch}" for minor in range(chance.randint(2, 32)) for patch in range(chance.randint(1, 8))
        ]
        releases = releases[chance.randrange(len(releases) - 1) :]
        first = chance.randrange(1, len(releases))
        search, asked = dating.search(releases, lambda patch, minor: True), []
        with pytest.raises(StopIteration) as stop:
            asked.append(next(search))
            while True:
                asked.append(search.send(releases.index(asked[-1]) >= first))
        assert stop.value.value == dating.Introduction(releases[first])
        assert len(asked) <= 9


@pytest.mark.parametrize("first", ["v1.0.1", "v1.1.0", "v1.1.1", "v1.2.1"])
def test_a_new_action_names_its_release(callpath, make_repo, first):
    repo, tags = make_repo("app"), ["v1.0.0", "v1.0.1", "v1.1.0", "v1.1.1", "v1.2.0", "v1.2.1", "v1.2.2"]
    for tag in tags:
        repo.commit(AFTER if tag >= first else BEFORE, tag)
    assert introduced(callpath, repo, tags[0], tags[-1]) == {SUBNETS: {"release": first, "backport": None}}


def test_a_backport_is_not_the_introduction(callpath, make_repo, monkeypatch):
    repo = make_repo("app")
    repo.commit(BEFORE, "v1.0.0")
    repo.commit(AFTER, "v1.1.0")
    git(repo.path, "checkout", "--quiet", "v1.0.0")
    repo.commit(BEFORE, "v1.0.1")
    repo.commit(AFTER, "v1.0.2")
    expected = {SUBNETS: {"release": "v1.1.0", "backport": "v1.0.2"}}
    assert introduced(callpath, repo, "v1.0.0", "v1.1.0") == expected
    history = callpath("history", "--repo", repo.path, "--format", "json").json
    assert history["actions"][SUBNETS]["versions"] == ["v1.0.2", "v1.1.0"]
    monkeypatch.delattr(dating, "get_outcomes")
    assert introduced(callpath, repo, "v1.0.0", "v1.1.0") == expected


def test_nothing_is_claimed_that_cannot_be_known(callpath, make_repo):
    repo = make_repo("app")
    repo.commit(BEFORE, "v1.0.0")
    repo.commit({"more.go": EMPTY_MAIN.replace("main\n", "other\n", 1), "main.go": "package other\n"}, "v1.1.0")
    repo.commit(AFTER, "v1.2.0")
    assert introduced(callpath, repo, "v1.0.0", "v1.2.0") == {}
    assert "v1.1.0 has no manifest" in callpath("diff", "v1.0.0", "v1.2.0", "--repo", repo.path).err
    assert introduced(callpath, repo, "v1.0.0", "main") == {}
    assert "not in v1.0.0" in callpath("diff", "v1.0.0", "main", "--repo", repo.path).out
    history = callpath("history", "--repo", repo.path, "--format", "json")
    assert (history.status, list(history.json["skipped"])) == (0, ["v1.1.0"])


def test_a_downgrade_and_the_same_version(callpath, repo):
    found = callpath("diff", "v1.1.0", "v1.0.0", "--repo", repo.path, "--format", "json").json
    assert (found["added"], found["removed"], found["introduced"]) == (["ec2:DescribeVpcs"], [SUBNETS], {})
    assert callpath("diff", "v1.1.0", "1.1.0", "--repo", repo.path).out.startswith("No change")
    assert callpath("diff", "v1.0.0..v1.1.0", "v1.1.0", "--repo", repo.path).status == 2


def test_history_reads_a_directory_of_manifests(callpath, repo, tmp_path):
    callpath("manifest", "v1.0.0..v1.1.0", "--repo", repo.path, "-o", tmp_path / "out")
    expected = callpath("history", "v1.0.0..v1.1.0", "--repo", repo.path)
    assert "removes ec2:DescribeVpcs" in expected.out
    assert callpath("history", tmp_path / "out") == expected
    assert callpath("history", *sorted((tmp_path / "out").iterdir(), reverse=True)) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('log.WithValues("queue", q).Error(err, "not \\"allowed\\" here")\nprint("a b c d e f")', 'not "allowed" here'),
        ("log.Error(err,\n\t`no such luck`,\n)", "no such luck"),
        ('log.Print(err)\nprint("next")', ""),
    ],
)
def test_the_message_of_a_log_line(source, message):
    assert message_in(source.split("\n")) == message


@pytest.mark.parametrize(
    ("source", "comment"),
    [
        ("// drain evicts\n// pods.\n//nolint:gocyclo\nfunc drain() {\n\tdo()", "drain evicts pods."),
        ("// Far above.\n\nfunc drain() {\n\tdo()", ""),
        ("// Another's.\nfunc other() {\n}\nvar drain = func() {\n\tdo()", ""),
    ],
)
def test_the_comment_of_a_write(source, comment):
    assert enclosing_comment(source.split("\n")) == comment


def test_the_comments_of_a_value_and_a_controller():
    assert comment_above(["  a: 1", "  # -- Turns it", "  #", "  # on.", "  b: 2"]) == "Turns it on."
    source = ["// Other is another.", "type Other struct{}", "// C polls.", "type C struct{}", "func (c *C) Run() {"]
    assert receiver_comment(source) == "C polls."
    assert receiver_comment(source[:2] + source[-1:]) == receiver_comment([*source, "func run() {"]) == ""


@pytest.mark.parametrize(
    ("line", "test"),
    [
        ("\t} else if len(terms) == 0 {", "if len(terms) == 0"),
        ('case "a":', 'case "a"'),
        ("if a &&", ""),
        ("x := y", ""),
    ],
)
def test_the_test_of_a_gate(line, test):
    assert condition_in([line]) == test


def test_renaming_and_moving_real_source_is_no_change(callpath, tmp_path):
    original = Path(__file__).parents[2] / "examples" / "controller"
    copy = shutil.copytree(original, tmp_path / "copy")
    (copy / "internal" / "prune").rename(copy / "internal" / "janitor")
    for path in copy.rglob("*.go"):
        source = path.read_text().replace("internal/prune", "internal/janitor")
        path.write_text("// Moved.\n\n" + re.sub(r"\bController\b", "Loop", source).replace("expire(", "retire("))
    assert "janitor.Loop.retire" in callpath("explain", copy, "ec2:DeleteSnapshot").out
    assert callpath("diff", original, copy).out == f"No change in permissions from {original} to {copy}.\n"


@pytest.mark.parametrize(("named_from", "most"), [(11, 2), (5, 8), (0, 4)])
def test_the_source_text_only_suggests_a_date(callpath, make_repo, monkeypatch, named_from, most):
    repo, analysed = make_repo("app"), []
    for minor in range(16):
        comment = {"note.go": "package main\n// DescribeSubnets\n"} if minor >= named_from else {}
        repo.commit({**(AFTER if minor >= 11 else BEFORE), **comment}, f"v1.{minor}.0")
    real = dating.get_outcomes
    monkeypatch.setattr(dating, "get_outcomes", lambda tags, program: analysed.extend(tags) or real(tags, program))
    assert introduced(callpath, repo, "v1.0.0", "v1.15.0") == {SUBNETS: {"release": "v1.11.0", "backport": None}}
    assert {"v1.10.0", "v1.11.0"} <= set(analysed) and len(analysed) <= most
