import random
from fnmatch import fnmatchcase
from itertools import product

import pytest

from analyzer.iam.matching import WORD, Hole, match
from analyzer.iam.policy import Unknown, text

ID = Hole("id", lacks=WORD)
NAME = Unknown("name")


@pytest.mark.parametrize(
    ("pattern", "value", "expected"),
    [
        (("*:instance/*",), ("1:instance/", ID), True),
        (("*:instance/*",), ("1:volume/", ID), False),
        (("*:instance/i-1",), ("1:instance/", ID), None),
        (("a::b",), ("a:", ID, ":b"), False),
        (("a:", Unknown("account"), ":*"), ("a::snapshot/", ID), False),
        (("cluster/", NAME), ("cluster/", NAME), True),
        (("cluster/", NAME), ("cluster/c",), None),
        (("cluster/", NAME), ("queue/c",), False),
        (("a${*}",), ("a*",), True),
        (("a${*}",), ("ab",), False),
        (("home/${aws:username}",), ("home/x",), None),
        (("*a" * 200 + "b",), ("a" * 300,), False),
    ],
)
def test_match(pattern, value, expected):
    assert match(pattern, value).value is expected


def test_a_decided_match_holds_for_every_filling():
    generator = random.Random(5)
    fillings = ["".join(letters) for length in range(3) for letters in product("ab", repeat=length)]
    hole, decided = Hole("hole"), 0
    for _ in range(1500):
        pattern = text(*generator.choices(["a", "b", "*", "?", NAME], k=generator.randrange(6)))
        value = text(*generator.choices(["a", "b", "a", hole, NAME], k=generator.randrange(5)))
        verdict = match(pattern, value).value
        if verdict is None:
            assert NAME in (*pattern, *value) or hole in value
            continue
        decided += 1
        for name, rest in product(fillings, repeat=2):
            spelt = ["".join({NAME: name, hole: rest}.get(piece, piece) for piece in each) for each in (value, pattern)]
            assert fnmatchcase(*spelt) is verdict, (pattern, value, spelt)
    assert decided > 500
