"""Public programs of different styles, analysed with no profile."""

from pathlib import Path

import pytest
import yaml

PROGRAMS = yaml.safe_load(Path(__file__).with_name("other_programs.yaml").read_text())


@pytest.fixture(params=PROGRAMS)
def actions(request, upstream, callpath):
    """The actions that the program calls, and those that its manifest says it calls."""
    program = PROGRAMS[request.param]
    upstream(program["repo"])
    result = callpath("manifest", program["tag"], "--repo", program["repo"], "--main", program["main"])
    assert result.status == 0, result.err
    called = {f"{service}:{name}" for service, names in program["called"].items() for name in names}
    return called, {name for name, action in result.json["actions"].items() if action["uses"]}


def test_no_call_is_missed(actions):
    called, found = actions
    assert not called - found


def test_precision_is_at_least_95_percent(actions):
    called, found = actions
    assert len(called & found) >= 0.95 * len(found), f"not called: {sorted(found - called)}"
