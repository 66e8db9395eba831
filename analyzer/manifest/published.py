"""What the manifest records of the policy that upstream publishes.

Strings are spelled as in CloudFormation's `Fn::Sub`: `${Name}` is a parameter, and `${!` is a literal `${`.
"""

from typing import Literal

from msgspec import Struct

from analyzer.manifest.location import Location


class PublishedStatement(Struct, frozen=True, omit_defaults=True, kw_only=True):
    document: str
    line: int
    sid: str | None = None
    effect: Literal["Allow", "Deny"]
    actions: tuple[str, ...]
    not_action: bool = False
    resources: tuple[str, ...]
    not_resource: bool = False
    conditions: dict[str, dict[str, tuple[str, ...]]] = {}
    """Values by operator and key."""


class PublishedPolicy(Struct, frozen=True, omit_defaults=True):
    at: Location
    only_in_policy: tuple[str, ...]
    """Granted actions, as written, that cover nothing that the code needs."""
    only_in_code: tuple[str, ...]
    statements: tuple[PublishedStatement, ...] = ()
    """`analyzer.iam.read.published.published_documents` turns these back into documents."""
