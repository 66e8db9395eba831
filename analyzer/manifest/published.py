"""What the manifest records of the policy that upstream publishes."""

from msgspec import Struct

from analyzer.manifest.location import Location


class PublishedPolicy(Struct, frozen=True, omit_defaults=True):
    at: Location
    only_in_policy: tuple[str, ...]
    only_in_code: tuple[str, ...]
