"""Every link resolves in git, and its line holds what the text beside it claims."""

import html
import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml
from markdown_it import MarkdownIt

from tests.repositories import git, program

ROOT = Path(__file__).parents[2]
KARPENTER, CORE = "https://github.com/aws/karpenter-provider-aws", "https://github.com/kubernetes-sigs/karpenter"
PERMALINK = re.compile(r"(https://.+)/blob/([0-9a-f]{40})/(.+)#L(\d+)")
EFFECTS = {
    "crash": r"panic|Must|Fatal|Exit|\w\.\w+\.\w",
    "not-ready": r"return|Set(False|Unknown)|ConditionReason",
    "retries": r"return",
    "stops": r"return",
    "tolerated": r"\S",
    "unknown": r"\S",
}


class Links:
    """`places` gives the local repository of each web address."""

    def __init__(self, places):
        self.file = cache(lambda repo, commit, path: git(places[repo], "show", f"{commit}:{unquote(path)}").split("\n"))

    def resolve(self, url):
        repo, commit, path, number = PERMALINK.fullmatch(url).groups()
        lines = self.file(repo, commit, path)
        assert 1 <= int(number) <= len(lines), url
        return path, int(number), lines

    def check_markdown(self, text):
        count, wrong = 0, []
        for token in MarkdownIt("commonmark").enable("table").parse(text):
            children = token.children or []
            for index, child in enumerate(children):
                if child.type == "link_open":
                    end = next(n for n in range(index, len(children)) if children[n].type == "link_close")
                    before, label = (
                        "".join(c.content for c in part) for part in (children[:index], children[index:end])
                    )
                    url = child.attrs["href"]
                    path, number, lines = self.resolve(url)
                    if not holds(before, label, path, number, lines):
                        wrong.append(f"{before[-40:]}[{label}] {path}:{number} {lines[number - 1].strip()}")
                    count += 1
        assert not wrong, "\n".join(dict.fromkeys(wrong))
        return count

    def check_html(self, text):
        for url in set(re.findall(r'href="(http[^"]+)"', text)):
            self.resolve(html.unescape(url))
        figures = re.findall(r'<figcaption>[^<]*<a href="([^"]+)".*?<pre>(.*?)</pre>', text, re.DOTALL)
        for url, excerpt in figures:
            _, number, lines = self.resolve(url)
            assert f'data-line="{number}" class="here"' in excerpt
            for shown, code in re.findall(r'data-line="(\d+)"[^>]*>([^<]*)', excerpt):
                assert "".join(lines[int(shown) - 1].split()).startswith("".join(html.unescape(code).split()))
        return len(figures)


def holds(before, label, path, number, lines):
    line, statement = lines[number - 1], " ".join(lines[number - 1 : number + 4])
    function = next((each for each in reversed(lines[:number]) if each.startswith("func ")), "")
    if label == "The chart":
        return re.match(rf"\s*{before.split()[0].rpartition('.')[2]}:", line)
    if not path.endswith(".go"):
        if label == path:
            return "Policy" in " ".join(lines[max(number - 8, 0) : number + 2])
        return label in statement if label.startswith("Allow") else "Sid" in statement
    if re.fullmatch(r"\S+\.go:\d+", label):
        if write := re.match(r"(\w+) \w+ in Kubernetes", before):
            return f".{write[1].capitalize()}" in line
        pattern = {"Registered": r"\(|\{", "The call": r"\("}.get(re.split("[:,]", before)[0], r"\w")
        return f"{path}:{number}".endswith(label) and re.search(pattern, line) and not line.strip().startswith("//")
    if label.partition(":")[0] in EFFECTS:
        return re.search(EFFECTS[label.partition(":")[0]], line)
    if re.fullmatch(r"while the \w+ is not ready, ", before):
        return re.search(r"\.Is(True|False|Unknown)\(", line) and label.rpartition(".")[2] in function
    if before.endswith((" only while ", ". Its ")):
        return re.match(rf"(func .*|\s*){label.rpartition('.')[2]}\b", line)
    if before.startswith(("Logs:", "Error text:")) or before.endswith(" logs "):
        return label.rstrip("…") in statement.replace('\\"', '"')
    if re.fullmatch(r"\w+:[A-Z]\w+", label):
        return f".{label.partition(':')[2]}(" in line
    if before == "Calls: ":
        return label in line or re.search("Waiter|Provider", line)
    if before in ("", "→ ") and re.fullmatch(r"[\w/-]+\.[\w.$]+( \(.*\))?", label):
        # A hop names its function, and a folded root its type.
        return any(re.search(rf"\b{name}\b", function) for name in re.split(r"[.$ ]", label)[1:] if name) or (
            "func" in "".join(lines[max(number - 40, 0) : number]) and label.endswith(("Controller", ")"))
        )
    if verb := re.fullmatch(r"(create|delete|patch|update) \w+", label):
        return f".{verb[1].capitalize()}" in line
    if before.endswith("default of "):
        return re.search(r"\w", line)
    if before.startswith("At run time:"):
        return re.search(r"\b(if|case|return|for|switch)\b|[=!]=|:=", line)
    # What is left links a caller, or the word "calls", to its SDK call.
    return re.search(r"\.[A-Z]\w+[(,]", line)


def scenario(directory):
    scenarios = yaml.safe_load((ROOT / "tests" / "deployment" / "scenarios.yaml").read_text())
    chosen = next(
        each["upgrade-pr"] for group in scenarios.values() for each in (group, *group.values()) if "upgrade-pr" in each
    )
    (directory / "values.yaml").write_text(yaml.safe_dump(chosen["values"]))
    (directory / "nodes.yaml").write_text(yaml.safe_dump_all(chosen["resources"]))
    return "-c", directory / "values.yaml", "-c", directory / "nodes.yaml"


def test_links_of_the_example_controller(callpath, make_repo):
    repo = make_repo("app")
    url = repo.stand_in_for("https://github.com/example/app")
    repo.commit(program("DescribeVpcs"), "v1.0.0")
    shutil.copytree(ROOT / "examples" / "controller", repo.path, dirs_exist_ok=True)
    repo.commit({}, "v1.1.0")
    links, source = Links({url: repo.path}), ("--repo", url)
    assert links.check_markdown(callpath("diff", "v1.0.0", "v1.1.0", *source, "--format", "markdown").out) > 30
    assert links.check_markdown(callpath("report", "v1.1.0", *source, "--format", "markdown").out) > 30
    assert links.check_html(callpath("report", "v1.1.0", *source).out) > 10
    shifted = re.sub(
        r"#L(\d+)",
        lambda line: f"#L{int(line[1]) + 1}",
        callpath("explain", "v1.0.0", "DescribeVpcs", *source, "--format", "markdown").out,
    )
    with pytest.raises(AssertionError):
        links.check_markdown(shifted)


@pytest.fixture
def karpenter(upstream):
    places = {url: upstream(url).removeprefix("file://") for url in (KARPENTER, CORE)}
    if not all(Path(place).is_dir() for place in places.values()):
        pytest.skip("needs local clones, mapped with git's insteadOf")
    return Links(places)


def test_links_of_karpenter(callpath, karpenter):
    for command in (["report", "v1.14.1"], ["history", "v1.11.3..v1.12.2"], ["explain", "v1.14.1", "ec2:CreateFleet"]):
        assert karpenter.check_markdown(callpath(*command, "--format", "markdown").out) > 2
    assert karpenter.check_html(callpath("report", "v1.14.1").out) > 80


def test_the_upgrade_pull_request(callpath, karpenter, tmp_path):
    text = callpath("diff", "v1.2.0", "v1.14.1", *scenario(tmp_path), "--format", "markdown").out
    assert len(text) < 65_536
    assert "Shortened" not in text
    assert karpenter.check_markdown(text) > 100
    facts = {
        "`ec2:DescribeInstanceStatus`, added in v1.12.0": [
            "every 60 s",
            "unconditionally",
            "controllers/controllers.go#L115",
            "logs the error once",
            "update the IAM policy and restart the Karpenter deployment",
            "instancestatus_controller.go#L98",
            "AllowRegionalReadActions",
        ],
        "Deployment note": [
            "**delete NodeClaim**",
            "every 60 s",
            "bypass graceful drain",
            "`interruption.InstanceStatusDryRun`",
            "no setting changes it",
            "scheduled maintenance events",
        ],
        "`ec2:DescribeCapacityReservations`, added in v1.3.0": [
            "capacityReservationSelectorTerms",
            "ReservedCapacity`), default `true`",
            "`CapacityReservationsReady`",
            "expiration.Controller",
            "reservedCapacity is BETA",
            "so the NodePool is not ready either",
            "ignoring nodepool, not ready",
            "stops short of [ec2:CreateFleet]",
            "nodeclass/capacityreservation.go#L54",
            "`capacity-reservation/*`",
        ],
        "`ec2:DescribePlacementGroups`, added in v1.11.0": ["placementGroupSelector", "`PlacementGroupReady`"],
        "`arc-zonal-shift:GetManagedResource`, added in v1.12.0": [
            "settings.enableZonalShift",
            "default `false`",
            "**crash**",
            "builds `arczonalshift.DefaultNoopProvider` at [operator.go:154]",
            "is a no-op",
            "`eks:DescribeCluster`",
        ],
        "New resource types": ["capacity-reservation/*", "placement-group/*", "with no condition", "latent until"],
        "Upstream's policy": ["preview/getting-started/getting-started-with-karpenter/cloudformation.yaml"],
    }
    sections = dict(part.split("\n", 1) for part in re.split(r"^#+ ", text, flags=re.MULTILINE)[1:])
    assert [(title, fact) for title in facts for fact in facts[title] if fact not in sections[title]] == []


def test_karpenters_history_and_a_quiet_patch(callpath, karpenter):
    found = callpath("history", "v1.11.3..v1.12.2", "--action", "ec2:DescribeInstanceStatus", "--format", "json").json
    assert found["actions"]["ec2:DescribeInstanceStatus"]["versions"] == ["v1.12.0", "v1.12.1", "v1.12.2"]
    assert callpath("diff", "v1.14.0", "v1.14.1").out == "No change in permissions from v1.14.0 to v1.14.1.\n"
