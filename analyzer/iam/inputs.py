"""The names and tags in a request, with one deployment's settings and resource fields filled in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product
from typing import Any

from analyzer.aws.resources import resource_facts
from analyzer.deployment import unknown as config
from analyzer.deployment.model import Deployment
from analyzer.iam.access import Tag, Tags
from analyzer.iam.matching import Hole
from analyzer.iam.policy import Text, show, text
from analyzer.manifest import request as sent
from analyzer.manifest.gate import Subject
from analyzer.manifest.wording import subject_text

_MAX_SPELLINGS = 256


def spellings(deployment: Deployment, pieces: sent.Text, what: str) -> list[Text]:
    """Each string that the pieces can spell: none if they take a resource's field that is absent."""
    choices = [_choices(deployment, piece, what) for piece in pieces]
    found = list(islice(product(*choices), _MAX_SPELLINGS + 1))
    if len(found) > _MAX_SPELLINGS and len(pieces) > 1:
        return [(Hole(what),)]
    return list(dict.fromkeys(text(*(piece for part in parts for piece in part)) for parts in product(*choices)))


def is_users_own(pieces: sent.Text) -> bool:
    """Whether a value is just what the user wrote, and so is sure to be sent."""
    return len(pieces) == 1 and isinstance(pieces[0], Subject)


def is_sure(pieces: sent.Text, values: Sequence[sent.Text]) -> bool:
    """Whether one of a field's values counts as sent: the user's own, or the one name that is built from a setting."""
    from_setting = any(isinstance(piece, Subject) and piece.setting for piece in pieces)
    return is_users_own(pieces) or (from_setting and all(other in (pieces, (None,)) for other in values))


def tags_of(deployment: Deployment, tagging: sent.Tagging, region: Text) -> Tags:
    listed = []
    for tag in tagging.tags:
        keys = spellings(deployment, tag.key, "a tag's key")
        for key in keys:
            what = f"the value of the tag {show(key)}"
            is_region = tag.value == (None,) and show(key) in resource_facts().region_tags
            values = [region] if is_region else spellings(deployment, tag.value, what)
            listed.append(Tag(key, values[0] if len(values) == 1 else (Hole(what),), tag.always and len(keys) == 1))
    more = [] if tagging.complete else [Hole(f"the tags that are built at {tagging.at}")]
    for subject in tagging.merged:
        maps = deployment.values(subject)
        for value in maps:
            entries, is_whole = _entries(value)
            hole = _hole(deployment, subject)
            listed += [Tag((key,), _text(each, hole), len(maps) == 1) for key, each in entries.items()]
            more += [] if is_whole else [hole]
    names = (subject_text(subject, deployment.manifest.settings) for subject in tagging.merged)
    return combined([Tags(tuple(listed), tuple(more), tuple(names))])


def combined(all_tags: Iterable[Tags]) -> Tags:
    """All the tags at once. The source does not say which of two values for a key wins, so that is unknown."""
    parts = list(all_tags)
    by_key: dict[Text, Tag] = {}
    for tag in (tag for tags in parts for tag in tags.listed):
        other = by_key.get(tag.key, tag)
        value = tag.value if tag.value == other.value else (Hole(f"the value of the tag {show(tag.key)}"),)
        by_key[tag.key] = Tag(tag.key, value, tag.always or other.always)
    return Tags(
        tuple(by_key.values()),
        tuple(dict.fromkeys(hole for tags in parts for hole in tags.more)),
        tuple(dict.fromkeys(name for tags in parts for name in tags.user_maps)),
    )


def with_presence(tags: Tags, *, always: bool) -> Tags:
    return Tags(tuple(Tag(tag.key, tag.value, always) for tag in tags.listed), tags.more, tags.user_maps)


def subjects_of(request: sent.Request) -> Iterator[Subject]:
    texts = [value for values in request.fields.values() for value in values]
    for tagging in request.taggings:
        yield from tagging.merged
        texts += [each for tag in tagging.tags for each in (tag.key, tag.value)]
    yield from (piece for pieces in texts for piece in pieces if isinstance(piece, Subject))


def _choices(deployment: Deployment, piece: str | Subject | None, what: str) -> list[Text]:
    if not isinstance(piece, Subject):
        return [(Hole(what) if piece is None else piece,)]
    hole = _hole(deployment, piece)
    return [_text(value, hole) for value in deployment.values(piece) if value is not None]


def _hole(deployment: Deployment, subject: Subject) -> Hole:
    kind = deployment.manifest.kinds.get(subject.kind)
    is_written = bool(kind and kind.created_by_program) or subject.path[:1] == ("status",)
    return Hole(subject_text(subject, deployment.manifest.settings), "run-time" if is_written else "config")


def _text(value: object, hole: Hole) -> Text:
    spelt = config.text_of(value)
    return text(spelt) if isinstance(spelt, str) else text(*(hole if each is None else each for each in spelt.pieces))


def _entries(value: Any) -> tuple[dict[str, Any], bool]:
    """A map's known entries, and whether they are all. A setting holds its map as JSON."""
    if isinstance(value, str) and value:
        import json

        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}, False
    if isinstance(value, dict):
        return value, not isinstance(value, config.OpenMap)
    return {}, not value
