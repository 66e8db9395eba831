"""Gates: formulas over what a user controls."""

from typing import Literal

from msgspec import Struct

from analyzer.manifest.location import Location

ANY_ELEMENT = "[]"

Scalar = str | bool | int | float
Test = Literal["set", "present", "equals", "greater", "less", "allows"]


class Subject(Struct, frozen=True, omit_defaults=True):
    """A setting, or a field of a resource."""

    setting: str = ""
    """A key of the manifest's `settings`."""
    kind: str = ""
    """A key of the manifest's `kinds`."""
    path: tuple[str, ...] = ()
    """YAML keys from the resource's top, or from a list setting. `[]` steps into a list or a map's values."""
    part: tuple[str, int] | None = None
    """A separator and an index: only that piece of the string is meant."""


class Atom(Struct, frozen=True, omit_defaults=True):
    """One test of one subject.

    `set`: not Go's zero value (true, non-empty, non-zero). `present`: given and not null, even if empty.
    `equals`, `greater`, `less`: compared with `value`; an absent subject has the zero value, and durations are
    nanoseconds. `allows`: the subject is a list of node selector requirements that admits the label `key=value`.

    With `[]` in the path the atom holds when some element passes, and negated when some element fails.
    """

    subject: Subject
    test: Test = "set"
    value: Scalar | None = None
    negated: bool = False
    at: tuple[Location, ...] = ()
    """The lines that test it."""


class Gate(Struct, frozen=True, omit_defaults=True):
    """An OR of ANDs. It holds for a cluster when it holds for any one resource of each kind."""

    text: str
    any_of: tuple[tuple[Atom, ...], ...]
    widened: bool = False
    """The exact formula was too large, so this one holds more often."""


ALWAYS = Gate("always", ((),))
