import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

import analyzer
from analyzer.aws.catalog import entry_of
from analyzer.aws.escalation import all_routes, routes_among
from analyzer.manifest.model import Gap
from analyzer.manifest.request import Request, Tag, Tagging
from analyzer.render.style import Style
from tests.evidence.made_up import NEW, OLD, PRICES, SETTINGS, SHIFT, action, at, manifest, stored, use

CONFIG = "--defaults", "-c", "machine.yaml"
EXAMPLES = Path(__file__).parents[2] / "examples" / "manifests"
GAP = Gap("unresolved-call", at("main.go", 50), "the callee is unknown")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("explain.txt", ["explain", "v1.1.0.json", "ec2:DescribePlacementGroups"]),
        ("explain.md", ["explain", "v1.1.0.json", "ec2:DescribeInstanceStatus", "--format", "markdown"]),
        ("explain-implied.txt", ["explain", "v1.1.0.json", "iam:PassRole"]),
        ("diff.txt", ["diff", "v1.0.0.json", "v1.1.0.json"]),
        ("diff.md", ["diff", "v1.0.0.json", "v1.1.0.json", *CONFIG, "--format", "markdown"]),
        ("diff.json", ["diff", "v1.0.0.json", "v1.1.0.json", *CONFIG, "--format", "json"]),
        ("history.txt", ["history", "v1.1.0.json", "v1.0.0.json"]),
        ("history.md", ["history", "v1.0.0.json", "v1.1.0.json", "--format", "markdown"]),
        ("report.md", ["report", "v1.1.0.json", *CONFIG, "--format", "markdown"]),
    ],
)
def test_snapshots(callpath, releases, matches_snapshot, name, arguments):
    result = callpath(*arguments)
    assert (result.status, result.err) == (0, "")
    assert matches_snapshot(name, result.out)


@pytest.mark.parametrize("spelling", ["EC2:describesubnets", "DescribeSubnets"])
def test_actions_are_found_in_any_letter_case(callpath, releases, spelling):
    assert callpath("explain", releases[1], spelling) == callpath("explain", releases[1], "ec2:DescribeSubnets")
    history = callpath("history", *releases, "--action", spelling, "--format", "json").json
    assert {name: each["versions"] for name, each in history["actions"].items()} == {
        "ec2:DescribeSubnets": ["v1.0.0", "v1.1.0"]
    }


@pytest.mark.parametrize(
    ("name", "error", "hint"),
    [
        ("ec2:DescribeSubnet", 'no action "ec2:DescribeSubnet" in widget v1.1.0', "ec2:DescribeSubnets"),
        ("sns:ReceiveMessage", "no action", "sqs:ReceiveMessage"),
        ("s3:GetObject", "nothing in widget v1.1.0 calls or implies s3:GetObject", "lists its actions"),
        ("", "no action", "lists its actions"),
    ],
)
def test_an_unknown_action_gets_the_nearest(callpath, releases, name, error, hint):
    result = callpath("explain", releases[1], name)
    assert (result.status, result.out) == (2, "")
    assert error in result.err
    assert result.err.strip().endswith(hint)


def test_every_path_can_be_shown(callpath, releases):
    arguments = "explain", releases[1], "ec2:DescribePlacementGroups"
    assert [callpath(*arguments, *more).out.count("Called by") for more in ((), ["--all"])] == [2, 6]


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_no_change_is_one_line(callpath, tmp_path, format):
    patch = replace(NEW, source=replace(NEW.source, ref="v1.1.1"))
    result = callpath("diff", stored(tmp_path, NEW), stored(tmp_path, patch), "--format", format)
    assert (result.status, result.out.replace("`", "")) == (0, "No change in permissions from v1.1.0 to v1.1.1.\n")


def test_a_new_write_is_named_on_that_line(callpath, tmp_path):
    name = "ec2:DescribeInstanceStatus"
    harmless = action(replace(NEW.actions[name].uses[0], unlocks=()))
    before = stored(tmp_path, replace(NEW, actions={**NEW.actions, name: harmless}), "before")
    (line,) = callpath("diff", before, stored(tmp_path, NEW)).out.splitlines()
    assert "now also leads to delete Machine" in line


def test_a_new_default_makes_an_old_action_needed_and_another_droppable(callpath, tmp_path):
    actions = {
        "ec2:DescribeVpcs": action(use("a.C", "DescribeVpcs", when=[SHIFT])),
        "pricing:GetProducts": action(use("a.C", "GetProducts", when=[PRICES])),
    }
    flipped = {name: replace(each, default=not each.default) for name, each in SETTINGS.items()}
    paths = stored(tmp_path, manifest("v1", actions)), stored(tmp_path, manifest("v2", actions, settings=flipped))
    found = callpath("diff", *paths, "--defaults", "--format", "json").json
    assert (found["newly_needed"], found["no_longer_needed"]) == (["ec2:DescribeVpcs"], ["pricing:GetProducts"])
    assert "was false, and is now true" in callpath("diff", *paths, "--defaults").out
    kept = callpath("diff", *paths, "--flag", "shift=false", "--flag", "prices=true", "--format", "json").json
    assert (kept["newly_needed"], kept["no_longer_needed"]) == ([], [])


def test_a_lost_gate_means_grant_now_without_any_configuration(callpath, tmp_path):
    old, new = (
        manifest(ref, {"ec2:DescribeVpcs": action(use("a.C", "DescribeVpcs", when=when))})
        for ref, when in (("v1", [SHIFT]), ("v2", []))
    )
    assert "Grant 1 action before upgrading" in callpath("diff", stored(tmp_path, old), stored(tmp_path, new)).out


def test_a_flag_that_only_the_new_version_has_is_fine(callpath, releases, tmp_path):
    before = stored(tmp_path, replace(OLD, settings={"queue": SETTINGS["queue"]}, all_flags_seen=True), "before")
    found = callpath("diff", before, releases[1], "--flag", "shift=true", "--format", "json").json
    assert "arc-zonal-shift:GetManagedResource" in found["newly_needed"]


def test_gaps_are_repeated_and_nothing_is_called_droppable(callpath, releases, tmp_path):
    gapped = stored(tmp_path, replace(NEW, gaps=(GAP,)), "gapped")
    for arguments in (["diff", releases[0], gapped], ["explain", gapped, "iam:PassRole"], ["report", gapped]):
        result = callpath(*arguments)
        assert GAP.reason in result.err
        assert GAP.reason in result.out
        assert "can be dropped" not in result.out.lower()
    assert "could hide" in callpath("diff", releases[1], gapped).out
    assert "could hide" in callpath("history", releases[0], gapped).out
    assert "could hide" in callpath("explain", gapped, "s3:GetObject").err


def test_a_policy_says_what_is_granted_already_and_which_errors_are_old(callpath, releases):
    granted = ["ec2:RunInstances", "iam:PassRole", "ec2:DescribeVpcs", "ec2:DescribeInstanceStatus"]
    statement = {"Effect": "Allow", "Action": granted, "Resource": "*"}
    Path("policy.json").write_text(json.dumps({"Version": "2012-10-17", "Statement": [statement]}))
    arguments = "diff", *releases, *CONFIG, "--policy", "policy.json"
    assert re.search(r"ec2:DescribeInstanceStatus +List +granted already", callpath(*arguments).out)
    findings = callpath(*arguments, "--format", "json").json["findings"]
    errors = [(each["action"], each["new"]) for each in findings if each["severity"] == "error"]
    assert errors == [("ec2:DescribeSubnets", False)]
    assert "Findings in your policy" in callpath("report", releases[1], "--policy", "policy.json").out
    assert callpath("diff", *releases, "--boundary", "policy.json").status == 2


@pytest.mark.parametrize("count", [70, 1500])
def test_markdown_fits_a_github_comment(callpath, tmp_path, count):
    actions = {f"ec2:Op{n}": action(use(f"p{n}.C", f"Op{n}", line=n + 1)) for n in range(count)}
    paths = stored(tmp_path, manifest("v1", {})), stored(tmp_path, manifest("v2", actions))
    text = callpath("diff", *paths, "--format", "markdown").out
    assert 50_000 < len(text.encode()) < 65_536
    assert f"Grant {count} actions" in text
    assert "Shortened to fit" in text
    assert text.count("<details>") == text.count("</details>")
    assert text.count("#### ") == count or count > 100


def test_other_peoples_text_stays_text_in_markdown_and_terminals(callpath, releases, tmp_path):
    markup = "<img src=x>|`*_[a](b)\\u001b[31m\\n# "
    text = Path(releases[1]).read_text()
    for name in ("health.go", "GroupReady", "a.Controller", "Launch", "A launch", "widget", "--shift"):
        text = text.replace(name, markup + name)
    Path("marked.json").write_text(text)
    parser = MarkdownIt("commonmark").enable("table")
    commands = [["diff", releases[0]], ["history", releases[0]], ["explain"], ["report"]]
    for command in commands:
        arguments = [*command, "marked.json", *["ec2:DescribePlacementGroups"] * (command == ["explain"])]
        page = parser.render(callpath(*arguments, "--format", "markdown").out)
        assert "&lt;img src=x&gt;" in page
        assert "<img" not in page
        assert 'href="b"' not in page
        assert "\x1b" not in callpath(*arguments).out


def test_a_terminal_gets_colour_and_hyperlinks_around_the_same_text(releases):
    upgrade = analyzer.diff(*releases)
    coloured = analyzer.formatted(upgrade, "text", style=Style(True), width=80)
    assert "\x1b]8;;https://example.com/w/blob/0123/main.go#L30\x1b\\" in coloured
    bare = re.sub(r"\x1b\[[0-9;]*m|\x1b\]8;;[^\x1b]*\x1b\\", "", coloured)
    assert bare == analyzer.formatted(upgrade, "text", width=80)


def test_the_api_gives_what_the_commands_print(callpath, releases):
    config = analyzer.Config([Path("machine.yaml")], defaults=True)
    upgrade = analyzer.diff(*map(Path, releases), config)
    assert upgrade.newly_needed == ["ec2:DescribeInstanceStatus"]
    assert analyzer.formatted(upgrade) == callpath("diff", *releases, *CONFIG, "--format", "markdown").out
    assert analyzer.formatted(analyzer.report(releases[1]), "html") == callpath("report", releases[1]).out
    assert analyzer.needs(releases[1], config)["sqs:ReceiveMessage"].need == "latent"
    assert analyzer.get_manifest(releases[1]) == NEW
    assert all(hasattr(analyzer, name) for name in analyzer.__all__)
    with pytest.raises(analyzer.CallpathError, match="no action"):
        analyzer.explain(releases[1], "nothing")
    with pytest.raises(ValueError, match="no html format"):
        analyzer.formatted(upgrade, "html")
    with pytest.raises(TypeError, match="takes a list"):
        analyzer.Config("machine.yaml")


def test_levers_and_routes_follow_the_manifest(releases):
    review = analyzer.report(releases[1])
    assert review.levers == {
        "remove Machine.spec.group": ["ec2:DescribePlacementGroups"],
        "remove settings.queue": ["sqs:ReceiveMessage"],
        "set --shift=false": ["arc-zonal-shift:GetManagedResource"],
    }
    assert [route.needs for route in review.routes] == [(("iam:PassRole",), ("ec2:RunInstances",))]
    assert routes_among(["ec2:RunInstances", "ec2:CreateFleet"]) == []


def test_routes_name_real_actions():
    names = [name for route in all_routes() for group in route.needs for name in group]
    assert [name for name in names if not entry_of(name) or entry_of(name).name != name.partition(":")[2]] == []


def test_the_examples_need_no_git_and_give_the_same_bytes(tmp_path):
    old, new = sorted(EXAMPLES.glob("karpenter-*.json"))[:2]
    commands = [["diff", old, new], ["needs", new], ["explain", new, "ec2:DescribeInstanceStatus"], ["report", new]]
    for command in commands:
        outputs = set()
        for seed in "12":
            bare = {"PATH": str(tmp_path), "CALLPATH_CACHE": str(tmp_path), "PYTHONHASHSEED": seed}
            result = subprocess.run([sys.executable, "-m", "analyzer", *command], env=bare, capture_output=True)
            assert (result.returncode, result.stderr) == (0, b"")
            outputs.add(result.stdout)
        (output,) = outputs
        assert b"ec2:DescribeInstanceStatus" in output
    assert list(tmp_path.glob("repositories/*")) == []


def test_the_documented_example_runs(monkeypatch, capsys):
    root = EXAMPLES.parents[1]
    monkeypatch.chdir(root)
    exec(re.search(r"```python\n(.*?)```", (root / "docs" / "api.md").read_text(), re.DOTALL)[1], {})
    assert "sqs:ReceiveMessage latent" in capsys.readouterr().out


def test_a_new_tag_is_in_the_summary(callpath, releases, tmp_path):
    tagging = Tagging("Tags", "", True, (Tag(("cluster",), (None,), True),), (), True, at("aws.go", 1))
    launch = replace(NEW.actions["ec2:RunInstances"].uses[0], request=Request((tagging,)))
    tagged = stored(tmp_path, replace(NEW, actions={**NEW.actions, "ec2:RunInstances": action(launch)}), "tagged")
    assert "other tags for 1 action" in callpath("diff", releases[0], tagged, "--format", "markdown").out
    assert "ec2:RunInstances now sends cluster" in callpath("diff", releases[1], tagged).out
