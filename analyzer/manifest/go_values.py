"""Text to values as Go's flag packages parse it, and values to text as `%v` prints them."""

import math
import re
from decimal import Decimal

from analyzer.manifest.gate import Scalar

_BOOLS = dict.fromkeys(("1", "t", "T", "TRUE", "true", "True"), True) | dict.fromkeys(
    ("0", "f", "F", "FALSE", "false", "False"), False
)
_NANOSECONDS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "\u03bcs": 10**3, "ms": 10**6, "s": 10**9}
_NANOSECONDS |= {"m": 60 * 10**9, "h": 3600 * 10**9}
_DURATION_PART = re.compile(rf"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)({'|'.join(_NANOSECONDS)})")
_DURATION = re.compile(rf"[-+]?(?:0|(?:{_DURATION_PART.pattern})+)")


def parse(text: str, type_name: str) -> Scalar | None:
    """The value of a setting of this type, or None if Go would refuse the text."""
    if type_name == "string":
        return text
    if type_name == "bool":
        return _BOOLS.get(text)
    if type_name == "duration":
        return _duration(text)
    if not text.isascii() or text != text.strip():
        return None
    try:
        return _integer(text) if type_name == "int" else float(text)
    except ValueError:
        return None


def printed(value: Scalar) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if not isinstance(value, float) or not math.isfinite(value):
        return str(value)
    number = Decimal(repr(value)).normalize()
    if -4 <= number.adjusted() < 6:
        return f"{number:f}"
    digits, exponent = f"{number:e}".split("e")
    return f"{digits}e{int(exponent):+03d}"


def _integer(text: str) -> int | None:
    number = int(text, 8 if re.fullmatch(r"[-+]?0[0-9_]+", text) else 0)
    return number if -(2**63) <= number < 2**64 else None


def _duration(text: str) -> int | None:
    if len(text) > 100 or not _DURATION.fullmatch(text):
        return None
    total = sum(int(Decimal(number) * _NANOSECONDS[unit]) for number, unit in _DURATION_PART.findall(text))
    if total >= 2**63:
        return None
    return -total if text.startswith("-") else total
