"""The ARN of the resource that a request names."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, product
from typing import NamedTuple

from analyzer.aws.catalog import arn_formats
from analyzer.aws.resources import resource_facts
from analyzer.deployment.model import Deployment
from analyzer.iam.inputs import is_sure, spellings
from analyzer.iam.matching import IAM_PATH, WORD, Hole
from analyzer.iam.place import Place
from analyzer.iam.policy import ACCOUNT, PARTITION, REGION, Text, Unknown, text
from analyzer.manifest.request import Request

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PLACE_VARIABLES = {"Partition": PARTITION, "Region": REGION, "Account": ACCOUNT}
_MAX_ARNS = 4096


class Named(NamedTuple):
    text: Text
    is_sure: bool = False
    """False for one of several values among which the code chooses."""


class Namer(NamedTuple):
    deployment: Deployment
    place: Place
    requests_of: Callable[[str], Sequence[Request]]

    def arns(self, service: str, resource_type: str, request: Request) -> list[Named]:
        """Each ARN that the request may name."""
        if whole := self.values(request, [resource_facts().arn_fields.get(resource_type, "")]):
            return whole
        form = arn_formats(service).get(resource_type.lower())
        if form is None:
            return [Named((Hole(f"the ARN of the {resource_type}"),))]
        parts = _VARIABLE.split(form)
        variables = [name for name in parts[1::2] if name not in _PLACE_VARIABLES]
        found = []
        choices = [self._variable(name, resource_type, request) for name in variables]
        for chosen in islice(product(*choices), _MAX_ARNS):
            values = {name: self.place.text(part) for name, part in _PLACE_VARIABLES.items()}
            values |= {name: named.text for name, named in zip(variables, chosen, strict=True)}
            for name, start in resource_facts().public.items():
                if name in values:
                    values["Account"] = _owner(values[name], start, values["Account"])
            pieces = (piece for i, part in enumerate(parts) for piece in (values[part] if i % 2 else (part,)))
            found.append(Named(text(*pieces), bool(chosen) and all(named.is_sure for named in chosen)))
        return found

    def values(self, request: Request, fields: Sequence[str]) -> list[Named]:
        """What the first of these fields that the request sets can hold."""
        field = next((field for field in fields if field in request.fields), None)
        values = request.fields.get(field or "", ())
        return [
            Named(value, is_sure(pieces, values))
            for pieces in values
            for value in spellings(self.deployment, pieces, f"the request's {field}")
            if value
        ]

    def _variable(self, name: str, resource_type: str, request: Request) -> list[Named]:
        facts = resource_facts()
        fields = [name, *facts.variables.get(name, ())]
        # The service chooses an ID, so nothing that the request holds narrows it.
        is_id = name.endswith("Id") and name != "SecretId"
        found = [] if is_id else self.values(request, fields)
        if not found and name in facts.looked_up_by:
            found = [
                each for other in self.requests_of(facts.looked_up_by[name]) for each in self.values(other, fields)
            ]
        lacks = WORD if is_id else facts.names_lack.get(name, "")
        if not found:
            return [Named((Hole(f"which {resource_type} is meant", lacks=lacks),))]
        found = [Named(tuple(_lacking(piece, lacks) for piece in each.text), each.is_sure) for each in found]
        if name.endswith("WithoutLeadingSlash"):
            return [Named(_without_slash(each.text), each.is_sure) for each in found]
        if name.endswith("WithPath"):
            paths = [_without_slash(path.text) for path in self.values(request, ["Path"])]
            paths = [tuple(_lacking(piece, lacks) for piece in path) for path in paths] or [(IAM_PATH,)]
            return [
                Named(text(*path, *each.text), each.is_sure and len(paths) == 1) for path in paths for each in found
            ]
        return found


def _lacking(piece: str | Unknown, lacks: str) -> str | Unknown:
    return Hole(piece.name, piece.source, lacks=lacks) if isinstance(piece, Hole) else piece


def _without_slash(name: Text) -> Text:
    return text(name[0].removeprefix("/"), *name[1:]) if isinstance(name[0], str) else name


def _owner(name: Text, public_start: str, account: Text) -> Text:
    start = name[0] if name and isinstance(name[0], str) else ""
    if start.startswith(public_start):
        return ()
    unknown = next((piece for piece in name if isinstance(piece, Hole)), None)
    return (unknown,) if unknown and public_start.startswith(start) else account
