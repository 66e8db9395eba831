"""The commands and links of the README and the docs."""

import re
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from analyzer.cli.main import COMMANDS
from tests.repositories import write

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "examples/README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]
UPSTREAM = {
    "karpenter-provider-aws": "https://github.com/aws/karpenter-provider-aws",
    "karpenter": "https://github.com/kubernetes-sigs/karpenter",
}
STORED = "examples/manifests/karpenter-v1.14.1.json"
NODE_CLASS = "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\nspec: {role: nodes}\n"
SCP = '{"Statement": [{"Effect": "Deny", "Action": "s3:*", "Resource": "*"}]}'


class Example(NamedTuple):
    page: str
    directory: str
    line: str
    output: str
    """The `text` block that follows at once. It may be an excerpt, and `...` stands for lines left out."""

    def __str__(self):
        return f"{self.page}: {self.line}"

    @property
    def needs_upstream(self):
        return bool(re.search(r" (latest|(v|cluster-autoscaler-)?\d+\.\d+\.\d+)", self.line))


def tokens_of(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text())


def examples_of(page):
    tokens = tokens_of(page)
    for block, following in zip(tokens, [*tokens[1:], None], strict=True):
        if block.info not in ("sh", "console"):
            continue
        directory, lines = ".", []
        for line in re.split(r"\n| && ", block.content.replace("\\\n", "")):
            if line.startswith("cd "):
                directory = line.removeprefix("cd ")
            elif loop := re.fullmatch(r"for v in (.+); do (callpath .+); done", line):
                lines += [loop[2].replace("$v", value) for value in loop[1].split()]
            elif line.startswith("callpath "):
                lines.append(line)
        output = following.content if following and following.info == "text" else ""
        yield from (Example(page, directory, line, output if line is lines[-1] else "") for line in lines)


EXAMPLES = [example for page in PAGES for example in examples_of(page)]


@pytest.fixture
def run(callpath, tmp_path, monkeypatch):
    """Runs an example in a Go module that holds each file that the docs suppose a reader to have."""

    def run(example):
        for place in (".", "my-fork"):
            shutil.copytree(ROOT / "examples/controller", tmp_path / place, dirs_exist_ok=True)
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
        monkeypatch.chdir(tmp_path)
        values = "settings: {clusterName: c}\n"
        policy = Path("policy.json").read_text()
        files = {"values.yaml": values, "nodes/a.yaml": NODE_CLASS, "scp.json": SCP, "docs/iam-policy.json": policy}
        write(tmp_path, files)
        if ".tf" in example.line:
            terraform = callpath("policy", STORED, "-c", "values.yaml", "--format", "terraform").out
            write(tmp_path, {"iam/karpenter.tf": terraform})
        if "./manifests" in example.line:
            callpath("manifest", *Path(STORED).parent.glob("*.json"), "-o", "manifests")
        monkeypatch.chdir(example.directory)

        _, *arguments = shlex.split(example.line, comments=True)
        result = callpath(*arguments)
        assert result.status in ((0, 1) if arguments[0] == "check" else (0,)), result.err
        assert Path(arguments[arguments.index("-o") + 1]).stat().st_size if "-o" in arguments else result != (0, "", "")
        printed = iter(result.out.splitlines())
        shown = [line for line in example.output.splitlines() if line.strip() not in ("", "...")]
        assert [line for line in shown if line not in printed] == [], result.out

    return run


@pytest.mark.parametrize("example", [each for each in EXAMPLES if not each.needs_upstream], ids=str)
def test_command(run, example):
    run(example)


@pytest.mark.parametrize("example", [each for each in EXAMPLES if each.needs_upstream], ids=str)
def test_command_on_upstream(run, upstream, tmp_path, example):
    if "cluster-autoscaler" in example.line:
        upstream("https://github.com/kubernetes/autoscaler")
    for url in re.findall(r"--repo (https://\S+)", example.line):
        upstream(url)
    for name, url in UPSTREAM.items():
        place = Path(upstream(url).removeprefix("file://"))
        if f"./{name}" in example.line:
            if not place.is_dir():
                pytest.skip(f"needs a local clone of {url}")
            (tmp_path / name).symlink_to(place)
    run(example)


def test_each_command_has_an_example():
    assert {example.line.split()[1] for example in EXAMPLES} >= set(COMMANDS)


def anchors_of(page):
    tokens = tokens_of(page)
    headings = (tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    inline = (child for token in tokens_of(page) for child in token.children or ())
    broken = []
    for link in filter(None, (child.attrGet("href") or child.attrGet("src") for child in inline)):
        if "://" not in link:
            file, _, anchor = unquote(link).partition("#")
            target = (ROOT / page).parent / file if file else ROOT / page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(link)
    assert broken == []
