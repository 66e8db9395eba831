"""What the AWS provider's IAM resources mean, whether they come from Terraform source or from a plan."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from analyzer.iam.policy import Kind
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.statements import MalformedPolicyError, decode, members, statement_entries
from analyzer.manifest.location import Location
from analyzer.partial import (
    Entry,
    Some,
    Unknown,
    Value,
    encoded,
    placed_like,
    placed_map,
)
from analyzer.terraform.functions.encodings import json_text
from analyzer.terraform.functions.registry import Site
from analyzer.terraform.values import EvaluationError, Run

DOCUMENT = "data.aws_iam_policy_document"
_HOLDERS: dict[str, Kind] = {"role": "inline-role", "user": "inline-user", "group": "inline-group"}
POLICIES: dict[str, tuple[str, Kind]] = {
    "aws_iam_policy": ("policy", "managed"),
    "aws_organizations_policy": ("content", "scp"),
    **{f"aws_iam_{holder}_policy": ("policy", kind) for holder, kind in _HOLDERS.items()},
}
"""For each type: the argument that holds the document, and its kind."""
TYPES = (
    *POLICIES,
    "aws_iam_policy_attachment",
    *(
        f"aws_iam_{holder}{suffix}"
        for holder in _HOLDERS
        for suffix in ("", "_policy_attachment", "_policy_attachments_exclusive")
    ),
)


class Block(Protocol):
    at: Location
    only_if: Unknown | None

    def get(self, name: str) -> Value: ...

    def blocks(self, kind: str) -> Sequence["Block"]: ...


class Resource(Block, Protocol):
    address: str
    type: str

    def attribute(self, name: str, at: Location) -> Value: ...


def read_resources(resources: Sequence[Resource], findings: Findings) -> dict[str, list[Candidate]]:
    """Add policies and attachments; return the candidates of each resource, by its address."""
    holders = [each for each in resources if each.type.removeprefix("aws_iam_") in _HOLDERS]
    addresses = {findings.name_of(each.attribute("name", each.at)): each.address for each in holders}
    boundaries = {
        findings.name_of(entry.value) for each in holders for entry in members(each.get("permissions_boundary"))
    }
    made = {}
    for resource in resources:
        arguments = [f"{holder}{suffix}" for holder in _HOLDERS for suffix in ("", "s", "_name")]
        names = [findings.name_of(entry.value) for argument in arguments for entry in members(resource.get(argument))]
        held_by = [addresses.get(name, name) for name in names] or [resource.address]
        before = len(findings.candidates)
        if resource.type in POLICIES:
            argument, kind = POLICIES[resource.type]
            identities = (findings.name_of(resource.attribute("arn", resource.at)),) if kind == "managed" else ()
            candidate = Candidate(
                name=resource.address,
                at=resource.at,
                kind="boundary" if boundaries.intersection(identities) else kind,
                title=findings.name_of(resource.get("name") or resource.get("name_prefix")),
                holder=held_by[0] if kind.startswith("inline") else None,
                identities=identities,
            )
            unset = Unknown(f"{resource.address}.{argument}", resource.at, "it is not set with these variables")
            findings.add(
                candidate, unset if (document := resource.get(argument)) is None else document, resource.only_if
            )
        for number, inline in enumerate(resource.blocks("inline_policy")):
            title = findings.name_of(inline.get("name"))
            name = f"{resource.address}/{title or number}"
            candidate = Candidate(name=name, at=inline.at, kind="inline-role", title=title, holder=resource.address)
            findings.add(candidate, inline.get("policy"), resource.only_if or inline.only_if)
        arns = [resource.get(argument) for argument in ("policy_arn", "policy_arns", "managed_policy_arns")]
        findings.attach(held_by, members(arns), resource.at, resource.only_if)
        made[resource.address] = findings.candidates[before:]
    return made


def document_json(source: Block, run: Run) -> Value:
    """The `json` of an `aws_iam_policy_document`."""
    own = [Entry(0, _statement(block, run), block.only_if) for block in source.blocks("statement")]
    merged = _Merge()
    try:
        for statements in _documents(source, run, "source_json", "source_policy_documents"):
            merged.add(statements, may_override=False)
        merged.add(own, may_override=False)
        for statements in _documents(source, run, "override_policy_documents", "override_json"):
            merged.add(statements, may_override=True)
    except MalformedPolicyError as error:
        return Unknown(f"the document at {source.at}", source.at, error.message)
    document = {"Version": source.get("version") or "2012-10-17", "Statement": run.collection(merged.entries, None)}
    if identifier := source.get("policy_id"):
        document["Id"] = identifier
    run.allow(run.size(document), source.at)
    return encoded(json_text(Site(run, source.at), document), placed_map(document, source.at))


def _documents(source: Block, run: Run, *arguments: str) -> Iterator[list[Entry]]:
    for _, text, only_if in members([_listed(source.get(argument)) for argument in arguments]):
        found = statement_entries(decode(text or None, source.at, run.placeholders), source.at)
        yield [entry._replace(only_if=only_if or entry.only_if) for entry in found]


class _Merge:
    """A statement replaces the earlier one with its Sid."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._positions: dict[str, int] = {}

    def add(self, statements: Iterable[Entry], may_override: bool) -> None:
        """With `may_override`, a statement that is not known could replace any that has a Sid."""
        earlier = dict(self._positions)
        for entry in statements:
            sid = entry.value.get("Sid") if isinstance(entry.value, dict) else entry.value
            if may_override and isinstance(sid, Unknown):
                for position in earlier.values():
                    self._doubt(position, sid)
                earlier = {}
            if isinstance(sid, str) and sid in earlier:
                if not entry.only_if:
                    self.entries[earlier[sid]] = entry
                    continue
                self._doubt(earlier[sid], entry.only_if)
            if sid and isinstance(sid, str):
                self._positions[sid] = len(self.entries)
            self.entries.append(entry)

    def _doubt(self, position: int, cause: Unknown) -> None:
        self.entries[position] = self.entries[position]._replace(only_if=self.entries[position].only_if or cause)


def _statement(block: Block, run: Run) -> Value:
    statement = {"Sid": block.get("sid") or None, "Effect": block.get("effect") or "Allow"}
    for element, argument in (("Action", "actions"), ("Resource", "resources")):
        plain, negated = (_strings(block.get(name), block.at, run) for name in (argument, f"not_{argument}"))
        plain = [] if plain is None and negated is None else plain
        statement |= {element: plain, f"Not{element}": None if isinstance(plain, list | str) else negated}
    if any(not each.only_if for kind in ("principals", "not_principals") for each in block.blocks(kind)):
        statement["Principal"] = "*"
    statement["Condition"] = _conditions(block, run)
    return placed_map({element: value for element, value in statement.items() if value is not None}, block.at)


def _conditions(statement: Block, run: Run) -> Value:
    tests: dict[str, dict[str, list[Value]]] = {}
    places: dict[str, Location] = {}
    doubt = None
    for block in statement.blocks("condition"):
        try:
            operator, key = run.string(block.get("test")), run.string(block.get("variable"))
        except EvaluationError as error:
            doubt = run.failure(block.at, str(error))
            continue
        if block.only_if:
            doubt = block.only_if
        else:
            places.setdefault(operator, block.at)
            tests.setdefault(operator, {}).setdefault(key, []).append(_listed(block.get("values")))
    merged = {
        operator: placed_map(
            {key: _condition_values(values, places[operator], run) for key, values in keys.items()},
            places[operator],
        )
        for operator, keys in tests.items()
    }
    if doubt:
        return Some(f"conditions at {statement.at}", [Entry(*pair) for pair in merged.items()], doubt)
    return merged or None


def _listed(value: Value) -> Value:
    """An unknown argument is a whole list, where an unknown in a list is one member."""
    return Some(value.name, [], value) if type(value) is Unknown else value


def _condition_values(values: Value, at: Location, run: Run) -> Value:
    found = _strings(values, at, run, distinct=False)
    return [] if found is None else found


def _strings(value: Value, at: Location, run: Run, distinct: bool = True) -> Value:
    """A list as the provider writes it: one string alone, and nothing for an empty one."""
    found, rest = [], None
    for key, item, only_if in members(value):
        if key is None:
            rest = item
        elif isinstance(item, str) and "&{" in item:
            found.append(Entry(0, placed_like(item.replace("&{", "${"), item, at), only_if))
        else:
            found.append(
                Entry(0, run.string(item) if isinstance(item, bool | int | float | Unknown) else item, only_if)
            )
    if distinct:
        found = list({(repr(entry.value), entry.only_if): entry for entry in found}.values())
    if rest and not found:
        return rest
    result = run.collection(found, rest)
    return result if not isinstance(result, list) or len(result) > 1 else next(iter(result), None)
