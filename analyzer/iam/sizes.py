"""IAM's limits on the length of policies, which it measures without white space."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from analyzer.iam.evaluate import filled
from analyzer.iam.findings import Finding, Size
from analyzer.iam.place import Place
from analyzer.iam.policy import ACCOUNT, DNS_SUFFIX, PARTITION, REGION, Document, Text

MANAGED_LIMIT = 6144
# The inline limits are on all of an identity's inline policies together.
_INLINE_LIMITS = {"inline-role": 10240, "inline-user": 2048, "inline-group": 5120}
_PLACE_LENGTHS = {PARTITION: (3, 10), REGION: (9, 14), ACCOUNT: (12, 12), DNS_SUFFIX: (13, 16)}
_NAME_LENGTHS = (1, 64)
_ARN_LENGTHS = (30, 128)


def length_range(rendered: Text) -> tuple[int, int]:
    """The least length, and the length with long names in every unknown."""
    known = sum(len("".join(piece.split())) for piece in rendered if isinstance(piece, str))
    lengths = [_lengths(piece.name) for piece in rendered if not isinstance(piece, str)]
    return known + sum(least for least, _ in lengths), known + sum(most for _, most in lengths)


def measured(documents: Sequence[Document], place: Place) -> Iterator[tuple[Size, Finding | None]]:
    values = place.values if place.partition else {k: v for k, v in place.values.items() if k != DNS_SUFFIX}
    groups: dict[object, list[Document]] = {}
    for index, document in enumerate(documents):
        groups.setdefault(document.kind if document.kind in _INLINE_LIMITS else index, []).append(document)
    for group in groups.values():
        yield _measure(group, values)


def _measure(group: Sequence[Document], values: Mapping[str, Text]) -> tuple[Size, Finding | None]:
    first, name = group[0], " + ".join(document.name for document in group)
    rendered = filled(tuple(piece for document in group for piece in document.rendered), values)
    least, most = length_range(rendered)
    limit = _INLINE_LIMITS.get(first.kind, MANAGED_LIMIT)
    size = Size(name, least, limit, least == most)
    what = f"{'an identity' if first.kind in _INLINE_LIMITS else 'a managed policy'}"
    allowed = f"the {limit:,} that IAM allows {what}{' inline' if first.kind in _INLINE_LIMITS else ''}"
    has = f"{name} has {'' if size.exact else 'at least '}{least:,} characters without white space"
    role_limit = _INLINE_LIMITS["inline-role"]
    fixes = ["split it into several managed policies", "drop the statements that this deployment does not need"]
    if limit < least <= role_limit or least <= limit < role_limit:
        fixes.insert(0, f"attach it inline to the role, where the limit is {role_limit:,}")
    if first.kind == "unstated" and limit < least <= role_limit:
        summary = f"{has}: over {allowed}, though it fits inline. The file does not say how it is attached."
        return size, Finding("unverified", "warning", None, summary, first.at, tuple(fixes))
    if least > limit:
        return size, Finding("too-large", "error", None, f"{has}, over {allowed}.", first.at, tuple(fixes))
    if most > limit:
        counts = Counter(piece.name for piece in rendered if not isinstance(piece, str))
        unknown, times = max(counts.items(), key=lambda item: item[1] * _lengths(item[0])[1])
        longest = _lengths(unknown)[0] + (limit - least) // times
        summary = (
            f"{has}, and unknown names may take it over {allowed}: {unknown} appears {times} "
            f"time{'s' * (times != 1)}, so it can have {longest} characters at the very most."
        )
        return size, Finding("unverified", "warning", None, summary, first.at, ("give the names with --var", *fixes))
    return size, None


def _lengths(name: str) -> tuple[int, int]:
    return _PLACE_LENGTHS.get(name, _ARN_LENGTHS if name.lower().endswith("arn") else _NAME_LENGTHS)
