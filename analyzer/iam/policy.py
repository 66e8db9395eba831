"""Identity policies as far as their files say, whatever the format that they were read from.

What only exists at deployment (a cluster's name, an account) stays in a string as a named unknown. IAM's own
policy variables, such as `${aws:username}`, are literal text here.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from analyzer.manifest.location import Location
from analyzer.partial import ACCOUNT as ACCOUNT
from analyzer.partial import DNS_SUFFIX as DNS_SUFFIX
from analyzer.partial import PARTITION as PARTITION
from analyzer.partial import REGION as REGION
from analyzer.partial import Unknown as Unknown

Kind = Literal["managed", "inline-role", "inline-user", "inline-group", "boundary", "scp", "unstated"]
"""How a document is attached, which sets its size limit. A bare JSON document does not say."""

Text = tuple[str | Unknown, ...]
"""A string in pieces. No literal piece is empty or follows another, so equal strings are equal tuples."""


def text(*pieces: str | Unknown) -> Text:
    joined: list[str | Unknown] = []
    for piece in pieces:
        if isinstance(piece, str) and joined and isinstance(joined[-1], str):
            joined[-1] += piece
        elif piece != "":
            joined.append(piece)
    return tuple(joined)


def literal(pieces: Text) -> str | None:
    """The string, if all of it is known."""
    known = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(known) if len(known) == len(pieces) else None


def show(pieces: Iterable[str | Unknown]) -> str:
    """The string for a person, with each unknown as `${name}`."""
    return "".join(piece if isinstance(piece, str) else f"${{{piece.name}}}" for piece in pieces)


class Values(Struct, frozen=True):
    """A list of strings. Booleans and numbers are spelled as in JSON."""

    items: tuple[Text, ...] = ()
    more: Unknown | None = None
    """Set when the list may hold further items, any number of them."""
    places: tuple[Location, ...] = ()
    """Where each item is written; empty when only the statement's place is known."""


class Condition(Struct, frozen=True):
    operator: Text
    """As written, with any set prefix and `IfExists`."""
    key: Text
    values: Values
    at: Location


class Statement(Struct, frozen=True, kw_only=True):
    """One statement. A part of a document that cannot be read at all is a statement with everything unknown."""

    at: Location
    sid: str | None = None
    effect: Literal["Allow", "Deny"] | None
    """None when unknown."""
    actions: Values
    not_action: bool = False
    resources: Values
    not_resource: bool = False
    conditions: tuple[Condition, ...] = ()
    more_conditions: Unknown | None = None
    """Set when there may be further conditions."""
    only_if: Unknown | None = None
    """Set when the statement may not exist: what that turns on."""


class Document(Struct, frozen=True, kw_only=True):
    name: str
    """What `--select` calls it."""
    at: Location
    kind: Kind
    statements: tuple[Statement, ...]
    rendered: Text = ()
    """The JSON that IAM is sure to get, without white space, for measuring against size limits."""


class Unevaluated(Struct, frozen=True):
    """Something that could add, remove or change a grant, and that the files do not decide."""

    at: Location
    reason: str


class PolicySet(Struct, frozen=True):
    """Documents that are attached to one role or, for a boundary, that make up one ceiling."""

    documents: tuple[Document, ...]
    chosen: str
    """A sentence that says which documents were taken, and why."""
    unevaluated: tuple[Unevaluated, ...] = ()
    """Each statement whose existence, Effect or Action is unknown, and each attached policy that is not in the
    files. Unknowns in resources and conditions are not listed: they matter only where a verdict turns on them."""

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(statement for document in self.documents for statement in document.statements)

    @property
    def granted(self) -> list[str]:
        """Each action that an Allow statement names, as written."""
        allows = (each for each in self.statements if each.effect == "Allow" and not each.not_action)
        return sorted({show(action) for statement in allows for action in statement.actions.items})
