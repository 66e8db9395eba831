from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from analyzer.manifest.model import Gap
from tests.deployment.made_up import AT, machine

TEXT = """\
widget v1.0.0: 3 required, 1 depending on what was not given, 2 latent
  settings  --set
  Machine   default

Required (3)
  ACTION                     IF DENIED  BECAUSE
  ec2:DescribeSubnets        crash      always
  iam:CreateInstanceProfile  not-ready  Machine.spec.role is set
  iam:TagInstanceProfile     not-ready  implied by iam:CreateInstanceProfile, as Machine.spec.role is set

Depends (1)
  ACTION                     IF DENIED  ON
  pricing:GetProducts        tolerated  settings.isolated (holds the placeholder ${X})

Latent (2)
  ec2:DescribeCapacityReservations
    needed once  Machine.spec.reservations is set
    while        settings.featureGates.reserved is true
    if denied    not-ready: Machine never reaches Reserved (main.go:40)
    assuming     Only a Machine with reservations makes a reserved Claim.
  sqs:ReceiveMessage
    needed once  settings.queue is set
    if denied    stops: machines.Controller stops until the next restart (main.go:20)
"""


@pytest.fixture
def needs(callpath, widget, write):
    def run(*arguments, manifest=widget):
        write({"manifest.json": msgspec.json.encode(manifest), "machine.yaml": machine("{role: r}")})
        return callpath("needs", "manifest.json", *arguments)

    return run


def test_text(needs):
    assert needs("-c", "machine.yaml", "--set", "settings.isolated=${X}") == (0, TEXT, "")


def test_json(needs, widget):
    actions = needs("--defaults", "--format", "json").json["actions"]
    assert actions.keys() == widget.actions.keys()
    queue = actions["sqs:ReceiveMessage"]
    assert (queue["need"], queue["on_denied"]["effect"]) == ("latent", "stops")
    assert [switch["text"] for switch in queue["switched_on_by"]] == ["settings.queue is set"]
    assert actions["iam:CreateInstanceProfile"]["depends_on"] == [{"subject": "Machine.spec.role", "why": "not given"}]


def test_markdown_links_its_evidence(needs):
    assert needs("--defaults", "--format", "markdown", "-o", "out.md").out == ""
    assert f"| `ec2:DescribeSubnets` | [crash]({AT.url}0) | always |" in Path("out.md").read_text()


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_gaps_and_warnings_are_repeated_and_users_text_stays_text(needs, widget, form):
    manifest = replace(widget, gaps=(Gap("parse-error", AT, "cannot be parsed"),))
    result = needs("--set", "settings.<b>\x1b=1", "--format", form, manifest=manifest)
    assert result.status == 0
    assert "cannot be parsed" in result.out and "cannot be parsed" in result.err
    assert "\x1b" not in result.out + result.err
    assert "warning: --set: settings." in result.err
    assert form != "markdown" or "<b>" not in result.out


def test_bad_input_exits_2(needs, write):
    write({"bad.yaml": "a: [\n"})
    result = needs("-c", "bad.yaml")
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith("error: bad.yaml:2: not valid YAML")
