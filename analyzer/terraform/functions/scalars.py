"""Conversions and arithmetic."""

import math

from analyzer.partial import Value
from analyzer.terraform.functions.registry import FUNCTIONS, Site, as_list, function
from analyzer.terraform.values import to_number


@function("tostring", needs="nothing")
def _tostring(site: Site, value: Value) -> Value:
    return None if value is None else site.run.string(value)


@function("tobool", needs="nothing")
def _tobool(site: Site, value: Value) -> Value:
    return None if value is None else site.run.boolean(value)


@function("tonumber", needs="all")
def _tonumber(site: Site, value: Value) -> Value:
    return None if value is None else to_number(value)


FUNCTIONS["abs"] = lambda _, number: abs(to_number(number)), "all"
FUNCTIONS["ceil"] = lambda _, number: math.ceil(to_number(number)), "all"
FUNCTIONS["floor"] = lambda _, number: math.floor(to_number(number)), "all"
FUNCTIONS["max"] = lambda _, *numbers: max(map(to_number, numbers)), "all"
FUNCTIONS["min"] = lambda _, *numbers: min(map(to_number, numbers)), "all"
FUNCTIONS["sum"] = lambda _, numbers: sum(map(to_number, as_list(numbers))), "all"
