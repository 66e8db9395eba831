import random

import pytest

from analyzer.errors import CallpathError
from analyzer.source.gomod import Pin, parse_module_file
from tests.fuzzing import seeds

TEXT = """// A comment
module "example.com/app/v3" // another
go 1.22
require (
	a.io/one v1.0.0 // indirect

	a.io/two v0.0.0-20240101000000-0123456789ab
)
require a.io/three v2.0.0+incompatible
require ()
exclude a.io/one v0.9.0
retract [v1.0.0, v1.1.0]
replace (
	a.io/one => ../one
	a.io/two v0.1.0 => b.io/two v0.2.0
)
"""


@pytest.mark.parametrize("data", [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig")])
def test_directives(data):
    found = parse_module_file(data, "app/go.mod")
    assert found.module == "example.com/app/v3"
    assert list(found.requires) == ["a.io/one", "a.io/two", "a.io/three"]
    assert found.replacement("a.io/one", "v1.0.0") == Pin("one", None)
    assert found.replacement("a.io/two", "v0.1.0") == Pin("b.io/two", "v0.2.0")
    assert found.replacement("a.io/two", "v0.3.0") is None


def test_a_malformed_line_is_named():
    with pytest.raises(CallpathError, match=r"go\.mod:2: malformed require"):
        parse_module_file(b"module a\nrequire b\n", "go.mod")


def test_damage_never_crashes():
    for rng in map(random.Random, seeds(500)):
        cut = rng.randrange(len(TEXT))
        damaged = TEXT[:cut] + rng.choice(['"', "(", ")", "=>", "\n", "`", "\0"]) + TEXT[cut + rng.randrange(9) :]
        try:
            parse_module_file(damaged.encode(), "go.mod")
        except CallpathError as error:
            assert str(error).startswith("go.mod:")
