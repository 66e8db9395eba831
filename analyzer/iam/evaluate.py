"""IAM's evaluation of identity policies under permissions boundaries and service control policies.

Not seen: resource policies, session policies, and any ceiling that is not given.
"""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from msgspec.structs import replace

from analyzer.iam.access import Access
from analyzer.iam.conditions import among, holds
from analyzer.iam.matching import doubt_about, match
from analyzer.iam.outcome import NO, YES, Doubt, Outcome, every, known, some, undecided
from analyzer.iam.policy import Statement, Text, Values, literal, show, text

_ARN_COLONS = 5


class Layer:
    """Statements that are evaluated together: a role's policies, or one ceiling."""

    def __init__(self, statements: Iterable[Statement], *, is_scp: bool = False) -> None:
        self.statements = tuple(statements)
        # An SCP that only denies is attached beside one that allows everything.
        self._allows_all = is_scp and all(statement.effect == "Deny" for statement in self.statements)
        self._naming: dict[tuple[str, str], list[tuple[Statement, Outcome]]] = {}

    def naming(self, action: str, effect: str = "Allow") -> list[tuple[Statement, Outcome]]:
        """The statements that may have this effect on the action, each with whether it does."""
        if (action, effect) not in self._naming:
            outcomes = ((each, _names(each, action, effect)) for each in self.statements)
            self._naming[action, effect] = [(each, named) for each, named in outcomes if named.value is not False]
        return self._naming[action, effect]

    def allows(self, access: Access) -> Outcome:
        return YES if self._allows_all else self._any(access, "Allow")

    def denies(self, access: Access) -> Outcome:
        return self._any(access, "Deny")

    def permits(self, access: Access) -> Outcome:
        return self.allows(access) & ~self.denies(access)

    def _any(self, access: Access, effect: str) -> Outcome:
        # What a statement demands is beside the point while it is not known to name the action.
        return some(
            applies if named.value or applies.value is False else named
            for statement, named in self.naming(access.action, effect)
            for applies in [applies_to(statement, access)]
        )


def permitted(layers: Sequence[Layer], access: Access) -> Outcome:
    return every(layer.permits(access) for layer in layers)


def applies_to(statement: Statement, access: Access) -> Outcome:
    """Whether the statement's resources and conditions match."""
    covered = covers(statement, access.resource)
    if covered.value is False:
        return NO
    met = every(holds(condition, access) for condition in statement.conditions)
    if statement.more_conditions:
        met &= undecided(doubt_about(statement.more_conditions)).placed(statement.at, "further conditions")
    return covered & met


def covers(statement: Statement, resource: Text) -> Outcome:
    listed = among(_completed(statement.resources), resource)
    if listed.doubts:
        near = (show(each) for each in statement.resources.items if match(each, resource).value is None)
        listed = listed.placed(statement.at, f"the resource {', '.join(near)}".strip())
    return ~listed if statement.not_resource else listed


def action_matches(pattern: str, action: str) -> bool:
    if "*" not in pattern and "?" not in pattern:
        return pattern.lower() == action.lower()
    return fnmatchcase(action.lower(), pattern.lower().replace("[", "[[]"))


def substituted(statement: Statement, values: Mapping[str, Text]) -> Statement:
    """The statement with some of its unknowns filled in."""

    def fill(strings: Values) -> Values:
        return replace(strings, items=tuple(filled(item, values) for item in strings.items))

    conditions = (
        replace(each, key=filled(each.key, values), values=fill(each.values)) for each in statement.conditions
    )
    return replace(statement, resources=fill(statement.resources), conditions=tuple(conditions))


def filled(pieces: Text, values: Mapping[str, Text]) -> Text:
    return text(*(p for each in pieces for p in ((each,) if isinstance(each, str) else values.get(each.name, (each,)))))


def _names(statement: Statement, action: str, effect: str) -> Outcome:
    if statement.effect not in (effect, None):
        return NO
    listed = some(_action_match(pattern, action) for pattern in statement.actions.items)
    if statement.actions.more:
        listed |= undecided(doubt_about(statement.actions.more))
    named = ~listed if statement.not_action else listed
    if named.value is False:
        return NO
    unknowns = [doubt.name for doubt in named.doubts]
    unknowns += [doubt_about(statement.only_if).name] if statement.only_if else []
    unknowns += ["its Effect"] if statement.effect is None and not unknowns else []
    return undecided(*(Doubt("statement", name, statement.at) for name in unknowns)) if unknowns else YES


def _action_match(pattern: Text, action: str) -> Outcome:
    spelt = literal(pattern)
    if spelt is None or "${" in spelt:
        return match(pattern, (action,), fold=True)
    return known(action_matches(spelt, action))


@lru_cache(maxsize=2**12)
def _completed(resources: Values) -> Values:
    """IAM fills the fields that an ARN leaves out with wildcards."""

    def complete(pattern: Text) -> Text:
        spelt = literal(pattern) or ""
        is_short = spelt.startswith("arn:") and not spelt.endswith("*") and "${" not in spelt
        return text(*pattern, ":*" * (_ARN_COLONS - spelt.count(":"))) if is_short else pattern

    return replace(resources, items=tuple(map(complete, resources.items)))
