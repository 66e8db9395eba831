"""No call that a real run makes is ever latent. benchmarks/oracle.py does the same for many more programs."""

import shutil

import pytest

from tests.oracle.generator import CONSTRUCTS, mixed, single
from tests.oracle.harness import faults, judge, run

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go on PATH")

PROGRAMS = {name: single(name) for name in CONSTRUCTS} | {f"seed-{seed}": mixed(seed) for seed in range(12)}
EXACT = [
    *("program/context", "program/global-pointers", "program/global-variables", "program/controller"),
    *("block/if-else", "block/and-or", "block/early-return", "block/continue", "block/switch", "block/zero-iterations"),
    *("block/no-op-provider", "block/type-test-on-elements", "value/constructor", "value/negated-field"),
]


@pytest.fixture(scope="module")
def called(tmp_path_factory):
    return run(list(PROGRAMS.values()), tmp_path_factory.mktemp("built"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_call_that_happened_is_needed(name, called, tmp_path):
    program = PROGRAMS[name]
    outcomes = judge(program, called[program.name], tmp_path / "program")
    assert any(each.happened for each in outcomes)
    assert faults(program, outcomes) == []
    if name in EXACT:
        assert [each for each in outcomes if not each.happened and not each.ruled_out] == []
