"""One authorization that AWS makes: an action on one resource, with its condition keys."""

from msgspec import Struct

from analyzer.aws.resources import lacks_key, service_of
from analyzer.iam.matching import Hole, doubt_about, match
from analyzer.iam.outcome import YES, Doubt, Outcome, undecided
from analyzer.iam.policy import Text, Unknown, literal, show, text

TAG_KEYS = "aws:tagkeys"

Entry = tuple[Outcome, Text]
"""Whether a condition key has a value, and that value."""


class Tag(Struct, frozen=True):
    key: Text
    value: Text
    always: bool = True

    @property
    def presence(self) -> Outcome:
        return YES if self.always else undecided(Doubt("run-time", f"whether the tag {show(self.key)} is there"))


class Tags(Struct, frozen=True):
    listed: tuple[Tag, ...] = ()
    more: tuple[Hole, ...] = ()
    """Where further tags may come from."""
    user_maps: tuple[str, ...] = ()
    """The settings and fields through which the user can add a tag."""

    def entries(self, key: Text) -> list[Entry]:
        named = [(match(key, tag.key, wildcards=False, fold=True), tag) for tag in self.listed]
        found = [(same & tag.presence, tag.value) for same, tag in named if same.value is not False]
        return found or self._further()

    def key_entries(self) -> list[Entry]:
        return [(tag.presence, tag.key) for tag in self.listed] + self._further()

    def _further(self) -> list[Entry]:
        return [(undecided(doubt_about(hole)), (hole,)) for hole in self.more]


class Access(Struct, frozen=True):
    action: str
    resource: Text
    resource_type: str = ""
    request_tags: Tags = Tags()
    resource_tags: Tags = Tags()
    keys: tuple[tuple[str, Text | None], ...] = ()
    """Other condition keys that are known, in lower case; None for one that is absent."""

    def entries(self, key: Text) -> list[Entry]:
        """The values of a condition key; none if it is absent."""
        if tagged := self.tags_for(key):
            tags, tag_key = tagged
            return tags.entries(tag_key)
        name = literal(key)
        if name is None:
            return [(undecided(doubt_about(piece)), (piece,)) for piece in key if isinstance(piece, Unknown)]
        if name.lower() == TAG_KEYS:
            return self.request_tags.key_entries()
        for stated, value in self.keys:
            if stated == name.lower():
                return [] if value is None else [(YES, value)]
        if lacks_key(self.action, self.resource_type, name.lower()):
            return []
        hole = Hole(f"the request's {name}")
        return [(undecided(doubt_about(hole)), (hole,))]

    def tags_for(self, key: Text) -> tuple[Tags, Text] | None:
        """For a condition key such as `aws:RequestTag/team`: the tags that it reads, and the tag's key."""
        if not key or not isinstance(key[0], str):
            return None
        family, slash, start = key[0].partition("/")
        families = {
            "aws:requesttag": self.request_tags,
            "aws:resourcetag": self.resource_tags,
            f"{service_of(self.action)}:resourcetag": self.resource_tags,
        }
        tags = families.get(family.lower())
        return (tags, text(start, *key[1:])) if slash and tags is not None else None
