"""Write seeded Go programs by filling the holes of the constructs in the .txt files beside this one.

A construct is `== name`, its statements and, after `--`, its top-level declarations. Its holes:

    #               a number that makes a name unique
    $T $Z $K        a type, its zero, and another constant of it
    $A $B           values of that type: a setting, or what another construct makes of some
    $C $D           conditions on such values
    $IS(x)          a test of `x`
    $SETTING        a setting of that type, as a variable; $NAME and $COUNT are the string and the number
    $CALL           a call of an operation that the program calls nowhere else
    $DO             such a call, or another block
    $P              the program's name, so that the flags of many programs can share a process
"""

import itertools
import random
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import botocore.session

from analyzer.aws.operations import actions_of

SETTINGS = {"a": ("false", "true"), "b": ("false", "true"), "name": ("", "x"), "count": ("0", "2"), "MODE": (None, "x")}
"""The values that each flag, and the one environment variable, is run with."""


class Type(NamedTuple):
    zero: str
    constant: str
    settings: tuple[str, ...]
    tests: tuple[str, ...]


TYPES = {
    "bool": Type("false", "true", ("A", "B"), ("%", "!%", "% == false")),
    "string": Type('""', '"x"', ("Name",), ('% != ""', '% == ""', '% == "x"', '"x" != %', "len(%) > 0")),
    "int": Type("0", "2", ("Count",), ("% > 0", "% == 0", "% != 2", "% >= 2", "1 > %")),
}
IMPORTS = [
    *("cmp", "context", "encoding/json", "errors", "flag", "fmt", "maps", "os", "reflect", "slices", "sort", "strconv"),
    *("strings", "sync", "sync/atomic", "time"),
    "github.com/aws/aws-sdk-go-v2/service/ec2",
    "k8s.io/apimachinery/pkg/apis/meta/v1",
    *(f"sigs.k8s.io/controller-runtime/pkg/{name}" for name in ("builder", "manager", "reconcile")),
]
_HOLE = re.compile(r"\$(IS|SETTING|SCENES|NAME|COUNT|CALL|DO|[TZKABCDP])")


def _constructs(file):
    _, *parts = re.split(r"^== (\S+)\n", Path(__file__).with_name(f"{file}s.txt").read_text(), flags=re.MULTILINE)
    return {f"{file}/{name}": text for name, text in zip(parts[::2], parts[1::2], strict=True)}


PROGRAMS, BLOCKS, FIELDS, VALUES = map(_constructs, ("program", "block", "field", "value"))
CONSTRUCTS = PROGRAMS | BLOCKS | FIELDS | VALUES
RESOURCE = "program/resource"


@cache
def operations():
    """Real operations, each of which needs the action of its own name and no other."""
    names = botocore.session.get_session().get_service_model("ec2").operation_names
    return [name for name in names if name.startswith("Describe") and actions_of("ec2", name) == (f"ec2:{name}",)]


class Program(NamedTuple):
    name: str
    source: str
    sites: dict[str, tuple[str, ...]]
    """For each action, the constructs that decide whether it is called."""


def mixed(seed):
    """Constructs nested in one another."""
    return _Writer(f"p{seed}", depth=2).program(scenes=4)


def single(construct):
    """One construct several times over, with plain settings in its holes: a failure here names its cause."""
    name = re.sub(r"\W", "", construct)
    return _Writer(name, depth=0, focus=construct).program(scenes=1 if "setting-" in construct else 6)


class _Writer:
    def __init__(self, name, depth, focus=None):
        self.name, self.depth, self.focus = name, depth, focus
        self.random = random.Random(name)
        self.numbers = itertools.count(1)
        self.declarations = []
        self.sites = {}

    def program(self, scenes):
        frame = self.frame()
        self.blocks = [*BLOCKS, *(list(FIELDS) * 3 if frame == RESOURCE else ())]
        self.reads, text = PROGRAMS[frame].split("\n", 1)
        used = [] if self.focus not in (None, frame) else [frame]
        first = self.focus if self.focus in BLOCKS | FIELDS else "block/if-else" if self.focus else None
        body = "\n".join(self.block(self.depth, used, first) for _ in range(scenes))
        text = self.fill(text.replace("$SCENES", body), 0, used)
        code = "\n".join(["var api = ec2.New(ec2.Options{})", text, *self.declarations])
        imports = "".join(f'\t"{path}"\n' for path in IMPORTS if re.search(rf"\b{path.split('/')[-1]}\.[A-Z]", code))
        return Program(self.name, f"package main\n\nimport (\n{imports})\n\n{code}", self.sites)

    def frame(self):
        if self.focus is None:
            return self.random.choice(list(PROGRAMS))
        if self.focus in PROGRAMS:
            return self.focus
        if self.focus in FIELDS:
            return RESOURCE
        return "program/global-pointers" if "flag.Set" in CONSTRUCTS[self.focus] else "program/context"

    def block(self, depth, used, name=None):
        name = name or self.random.choice(self.blocks)
        return "{\n" + self.fill(CONSTRUCTS[name], depth, [*used, name]) + "}"

    def fill(self, text, depth, used, type_name=None, number=None):
        """The construct's statements, after those that compute its values. Adds to `used` what those use."""
        type_name = type_name or self.random.choice(list(TYPES))
        type_, before = TYPES[type_name], []
        test = self.random.choice(type_.tests).replace("%", "v")
        holes = {"T": type_name, "Z": type_.zero, "K": type_.constant, "P": self.name}
        holes |= {"SETTING": self.setting(type_), "NAME": self.reads.replace("%", "Name")}
        holes["COUNT"] = self.reads.replace("%", "Count")
        for hole in sorted(set(_HOLE.findall(text)) & set("ABCD")):
            is_value = hole in "AB"
            holes[hole] = (
                self.value(type_name, depth, used, before) if is_value else self.condition(depth, used, before)
            )
        text = re.sub(r"\$IS\(((?:[^()]|\([^()]*\))*)\)", lambda found: f"({test.replace('v', found[1])})", text)

        def filled(found):
            if found[1] == "DO" and depth and self.random.random() < 0.5:
                return self.block(depth - 1, used)
            return self.call(used) if found[1] in ("DO", "CALL") else holes[found[1]]

        text = text.replace("#", str(number or next(self.numbers)))
        statements, _, declarations = _HOLE.sub(filled, text).partition("\n--\n")
        self.declarations += (
            [re.sub(r"\bwidget\b", "from(ctx)", declarations)] if declarations else []
        )  # Out of its scope.
        return "\n".join([*before, statements.rstrip(), ""])

    def setting(self, type_):
        return self.reads.replace("%", self.random.choice(type_.settings))

    def value(self, type_name, depth, used, before):
        is_focus = self.focus in VALUES and depth == 0
        if is_focus or (depth > 0 and self.random.random() < 0.5):
            name, number = self.focus or self.random.choice(list(VALUES)), next(self.numbers)
            used += [name]
            before.append(self.fill(VALUES[name], depth - 1 if is_focus else depth // 2, used, type_name, number))
            return f"r{number}"
        type_ = TYPES[type_name]
        others = [type_.constant, type_.zero, *['os.Getenv("MODE")'] * 4 * (type_name == "string")]
        return self.random.choice(others) if self.random.random() < 0.35 else self.setting(type_)

    def condition(self, depth, used, before):
        type_name = self.random.choice(list(TYPES))
        test = self.random.choice(TYPES[type_name].tests)
        return f"({test.replace('%', self.value(type_name, depth, used, before))})"

    def call(self, used):
        operation = operations()[len(self.sites)]
        self.sites[f"ec2:{operation}"] = tuple(dict.fromkeys(used))
        return f"api.{operation}(ctx, &ec2.{operation}Input{{}})"
