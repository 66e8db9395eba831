"""What a use sends to AWS, as far as the source says."""

from msgspec import Struct

from analyzer.manifest.gate import Subject
from analyzer.manifest.location import Location

Text = tuple[str | Subject | None, ...]
"""A string in pieces: literal text, the value of a subject, or null for text that is only known at run time."""


class Tag(Struct, frozen=True):
    key: Text
    value: Text
    always: bool
    """False when only some requests carry it."""


class Tagging(Struct, frozen=True, omit_defaults=True):
    """The tags that a request puts on one type of resource."""

    field: str
    """Where the input holds them: `Tags`, `TagSpecifications`, `LaunchTemplateData.TagSpecifications`."""
    resource_type: str
    """As EC2 spells it (`spot-instances-request`); empty for the resource that the operation itself acts on."""
    always: bool
    """False when only some requests tag this type."""
    tags: tuple[Tag, ...]
    merged: tuple[Subject, ...]
    """Maps of the user's whose entries are sent too."""
    complete: bool
    """True when no other key can be sent."""
    at: Location


class Request(Struct, frozen=True, omit_defaults=True):
    taggings: tuple[Tagging, ...] = ()
    fields: dict[str, tuple[Text, ...]] = {}
    """Each input field that the code can set, by dotted path through structs and lists, with its possible values."""
    complete: bool = False
    """True when the input was seen whole, so that a field or tagging not listed is never sent."""
    regions: tuple[str, ...] = ()
    """The regions to choose from, where the code fixes the client's; otherwise the deployment's own is used."""
