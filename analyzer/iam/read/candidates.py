"""The policies that a file holds, and what says which belong together."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct, structs

from analyzer.errors import CallpathError
from analyzer.iam.policy import Document, Kind
from analyzer.iam.read.statements import MalformedPolicyError, read_document, unknown_statement
from analyzer.manifest.location import Location
from analyzer.partial import Entry, Placeholders, Unknown, Value


class Candidate(Struct, kw_only=True, eq=False):
    name: str
    at: Location
    kind: Kind = "unstated"
    document: Document | None = None
    problem: CallpathError | None = None
    """Why there is no document. It is raised only if this candidate is chosen."""
    switched_off: bool = False
    title: str = ""
    """The policy's name in IAM."""
    aliases: tuple[str, ...] = ()
    """Further names that `--select` accepts."""
    holder: str | None = None
    """The role, user or group that an inline policy is part of."""
    identities: tuple[str, ...] = ()
    """What attachments call a managed policy: its ARN, as a rule."""
    read_later: Callable[[], Value] | None = None
    """For a part, what gives its document: most parts are never asked for."""
    is_part: bool = False
    """True when it only goes into another document, so that it is taken only by name."""
    files: frozenset[str] = frozenset()
    """Other files that its statements are written in."""

    def rename(self, name: str) -> None:
        self.name, self.document = name, self.document and structs.replace(self.document, name=name)


class Attachment(NamedTuple):
    holder: str
    policy: str
    """One of a candidate's identities, or else the name of a policy that is not in the files."""
    at: Location
    only_if: Unknown | None = None


class Findings:
    """What one path holds."""

    def __init__(self, placeholders: Placeholders) -> None:
        self.placeholders = placeholders
        self.candidates: list[Candidate] = []
        self.attachments: list[Attachment] = []
        self.left_out = 0
        """How many trust and resource policies there were."""
        self.skipped: list[str] = []
        """A sentence for each file that was passed over, though it might matter."""
        self.unread: list[str] = []
        """Why policies may be missing: a sentence for each module that could not be read."""

    def add(self, candidate: Candidate, value: Value, only_if: Unknown | None = None) -> None:
        """Keep the candidate with its document, unless that is no identity policy."""
        self.read(candidate, value, only_if)
        if candidate.document or candidate.problem:
            self.candidates.append(candidate)
        else:
            self.left_out += 1

    def read(self, candidate: Candidate, value: Value, only_if: Unknown | None = None) -> None:
        try:
            candidate.document = read_document(
                value, candidate.name, candidate.at, candidate.kind, self.placeholders, only_if
            )
        except MalformedPolicyError as error:
            candidate.problem = error

    def attach(
        self, holders: Iterable[str], policies: Iterable[Entry], at: Location, only_if: Unknown | None = None
    ) -> None:
        """`policies` are the members of a list of ARNs."""
        names = [(self.name_of(entry.value), only_if or entry.only_if) for entry in policies]
        self.attachments += (Attachment(holder, name, at, doubt) for holder in holders for name, doubt in names)

    def include(self, other: "Findings", prefix: str) -> None:
        """Take over what another root module holds, under names that cannot clash."""
        for each in other.candidates:
            each.rename(prefix + each.name)
            each.holder = each.holder and prefix + each.holder
            each.identities = tuple(prefix + identity for identity in each.identities)
        self.candidates += other.candidates
        self.attachments += (
            each._replace(holder=prefix + each.holder, policy=prefix + each.policy) for each in other.attachments
        )
        self.left_out += other.left_out
        self.skipped += other.skipped
        self.unread += other.unread

    def tell_apart(self) -> None:
        """Give candidates of one name their lines, so that each can be selected."""
        uses = Counter(each.name for each in self.candidates)
        for each in self.candidates:
            if uses[each.name] > 1:
                each.aliases += (each.name,)
                each.rename(str(each.at) if each.name == each.at.file else f"{each.name}@{each.at}")

    def name_of(self, value: Value) -> str:
        if isinstance(value, Unknown):
            return f"${{{value.name}}}"
        return self.placeholders.show(value) if isinstance(value, str) else ""


def outside_policy(attachment: Attachment) -> Candidate:
    """A policy that is attached, but kept elsewhere: it may grant anything."""
    cause = Unknown(attachment.policy, attachment.at, "it is attached too, and is not in these files")
    statement = unknown_statement(cause, attachment.at, grants_only=True)
    document = Document(name=attachment.policy, at=attachment.at, kind="managed", statements=(statement,))
    return Candidate(name=attachment.policy, at=attachment.at, document=document)
