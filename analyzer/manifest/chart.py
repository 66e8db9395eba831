"""What the manifest records of the program's Helm chart: how values become arguments, variables and ConfigMap data."""

from typing import Any, Literal

from msgspec import Struct

Section = Literal["command", "args", "env", "envFrom", "data"]


class Call(Struct, frozen=True, omit_defaults=True):
    """An expression over Helm values.

    `op` is a template function, or one of these. `values`: the value at the path `args`. `text`: its arguments, printed
    and joined. `if`: a condition and two results. `each`: a collection, and the text to repeat for its entries.
    `key`, `item`: the current entry of the loop whose depth is given. `helper`: one of the chart's `helpers`, and the
    `argument` that it is given. `unknown`: something that could not be read, with the reason.
    """

    op: str
    args: "tuple[Call | str | bool | int | float | None, ...]" = ()


Expression = Call | str | bool | int | float | None


class Rule(Struct, frozen=True, omit_defaults=True):
    """What the chart puts in one section of the program's container, or in the data of its settings ConfigMap."""

    section: Section
    value: Expression
    name: Expression = None
    """The variable's name, or the ConfigMap key."""
    when: tuple[Expression, ...] = ()
    """Conditions, outermost first. A `range` among them repeats the rule for each entry of its argument."""
    many: bool = False
    """True when `value` is a whole list or map of entries."""


class Chart(Struct, frozen=True, omit_defaults=True):
    path: str
    name: str = ""
    rules: tuple[Rule, ...] = ()
    helpers: dict[str, Expression] = {}
    """The recursive templates that the rules call."""
    defaults: dict[str, Any] = {}
    """The default values that the rules read."""
    reads: tuple[str, ...] = ()
    """The dotted path of each value that has any effect, with all that is below it. An empty path means all."""
    config_map: str | None = None
    """The settings ConfigMap's name."""
