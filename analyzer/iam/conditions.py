"""IAM's condition operators.

String, ARN and Boolean operators compare. No request here has a known number, date or address, so the other
operators are decided only where their key is absent.
"""

import re

from analyzer.iam.access import TAG_KEYS, Access
from analyzer.iam.matching import doubt_about, match
from analyzer.iam.outcome import NO, Doubt, Outcome, every, some, undecided
from analyzer.iam.policy import Condition, Text, Values, show

_OPERATOR = re.compile(
    r"(?:(?P<set>forallvalues|foranyvalue):)?"
    r"(?P<test>null|bool|binaryequals|(?:not)?ipaddress|string(?:not)?(?:equals|equalsignorecase|like)"
    r"|arn(?:not)?(?:equals|like)|(?:numeric|date)(?:(?:not)?equals|(?:less|greater)than(?:equals)?))"
    r"(?P<if_exists>ifexists)?"
)
# Whether wildcards count, and whether letter case is ignored.
_COMPARISONS = {
    "stringequals": (False, False),
    "stringequalsignorecase": (False, True),
    "stringlike": (True, False),
    "arnequals": (True, False),
    "arnlike": (True, False),
    "bool": (False, True),
}


def holds(condition: Condition, access: Access) -> Outcome:
    outcome = _holds(condition, access)
    return outcome.placed(condition.at, describe(condition)) if outcome.doubts else outcome


def describe(condition: Condition) -> str:
    values = [*map(show, condition.values.items), *([show([condition.values.more])] if condition.values.more else [])]
    return f"{show(condition.operator)} {show(condition.key)} = {', '.join(values)}"


def among(values: Values, value: Text, *, wildcards: bool = True, fold: bool = False) -> Outcome:
    """Whether any of a policy's values matches."""
    listed = some(match(pattern, value, wildcards=wildcards, fold=fold) for pattern in values.items)
    return listed | undecided(doubt_about(values.more)) if values.more else listed


def _holds(condition: Condition, access: Access) -> Outcome:
    operator = _OPERATOR.fullmatch(show(condition.operator).lower())
    if not operator:
        return undecided(Doubt("policy", f"the operator {show(condition.operator)}"))
    entries = access.entries(condition.key)
    present = some(presence for presence, _ in entries)
    if operator["test"] == "null":
        wants_absent, wants_present = (among(condition.values, (word,), fold=True) for word in ("true", "false"))
        return (wants_absent & ~present) | (wants_present & present)
    test = operator["test"].replace("not", "")
    negated = test != operator["test"]
    matches = [(presence, _compare(test, condition.values, value)) for presence, value in entries]
    passes = [(presence, ~matched if negated else matched) for presence, matched in matches]
    if operator["set"] == "foranyvalue":
        return some(presence & passed for presence, passed in passes) | (~present if operator["if_exists"] else NO)
    if not operator["set"] and entries and show(condition.key).lower() == TAG_KEYS:
        return undecided(Doubt("run-time", "how IAM compares a list without ForAllValues or ForAnyValue"))
    if operator["set"] or operator["if_exists"] or negated:
        return every(passed if passed.doubts else ~presence | passed for presence, passed in passes)
    return some(presence & passed for presence, passed in passes)


def _compare(test: str, values: Values, value: Text) -> Outcome:
    if test not in _COMPARISONS:
        return undecided(*(doubt_about(piece) for piece in value if not isinstance(piece, str)), *_uncompared(value))
    wildcards, fold = _COMPARISONS[test]
    return among(values, value, wildcards=wildcards, fold=fold)


def _uncompared(value: Text) -> list[Doubt]:
    is_known = all(isinstance(piece, str) for piece in value)
    return [Doubt("run-time", f"how IAM reads {show(value)!r} as a number, date or address")] if is_known else []
