"""`callpath policy` as IAM JSON, Terraform and CloudFormation."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence

from analyzer.iam.documents import anywhere, as_json, split, unknowns
from analyzer.iam.policy import ACCOUNT, DNS_SUFFIX, PARTITION, REGION, Statement, Text, show
from analyzer.render.style import harmless

_PSEUDO_PARAMETERS = {
    PARTITION: "AWS::Partition",
    REGION: "AWS::Region",
    ACCOUNT: "AWS::AccountId",
    DNS_SUFFIX: "AWS::URLSuffix",
}
_DATA_SOURCES = {
    PARTITION: ("aws_partition", "partition"),
    REGION: ("aws_region", "name"),
    ACCOUNT: ("aws_caller_identity", "account_id"),
    DNS_SUFFIX: ("aws_partition", "dns_suffix"),
}
_HCL_ESCAPED = re.compile(r'[\\"\x00-\x1f\x7f]|[$%](?=\{)')


def policy_json(statements: Sequence[Statement]) -> tuple[str, list[str]]:
    """One document, or a list of them if it takes several; and what the user must know about it."""
    names = unknowns(statements)
    documents = [as_json(each, show) for each in split([anywhere(statement) for statement in statements])]
    warnings = []
    if options := [f"--{name}" for name in (REGION, ACCOUNT) if name in names]:
        warnings.append(f"the policy has * where {' and '.join(options)} would narrow it")
    if blanks := [name for name in names if name not in _PSEUDO_PARAMETERS]:
        left = ", ".join(f"${{{name}}}" for name in blanks)
        warnings.append(f"the configuration does not give {left}; fill that in, or pass --var {blanks[0]}=VALUE")
    if len(documents) > 1:
        warnings.append(f"the policy is too long for one managed policy, so this is a list of {len(documents)}")
    return json.dumps(documents[0] if len(documents) == 1 else documents, indent=2) + "\n", warnings


def policy_terraform(statements: Sequence[Statement], name: str, comments: Sequence[str]) -> str:
    names = unknowns(statements)
    sources = sorted({_DATA_SOURCES[each][0] for each in names if each in _DATA_SOURCES})
    blocks = [_comments(comments), *(f'data "{source}" "current" {{}}' for source in sources)]
    blocks += [f'variable "{_snake(each)}" {{\n  type = string\n}}' for each in names if each not in _DATA_SOURCES]
    documents = split(statements)
    for label, document in zip(_numbered(_snake(name), "_", len(documents)), documents, strict=True):
        body = "\n\n".join(_block("statement", list(_statement_parts(each))) for each in document)
        blocks.append(_block(f'data "aws_iam_policy_document" "{label}"', [body]))
        attributes = {
            "name_prefix": f'"{label.replace("_", "-")}-"',
            "policy": f"data.aws_iam_policy_document.{label}.json",
        }
        blocks.append(_block(f'resource "aws_iam_policy" "{label}"', [_aligned(attributes)]))
    return "\n\n".join(blocks) + "\n"


def policy_cloudformation(statements: Sequence[Statement], name: str, comments: Sequence[str]) -> str:
    lines = [_comments(comments), 'AWSTemplateFormatVersion: "2010-09-09"']
    if parameters := [_camel(each) for each in unknowns(statements) if each not in _PSEUDO_PARAMETERS]:
        lines += ["Parameters:", *(f"  {parameter}:\n    Type: String" for parameter in parameters)]
    lines.append("Resources:")
    documents = split(statements)
    for label, document in zip(_numbered(f"{_camel(name)}Policy", "", len(documents)), documents, strict=True):
        # JSON in a string, since only there can a condition's key hold a parameter.
        body = json.dumps(as_json(document, _substitution), indent=2)
        lines += [f"  {label}:", "    Type: AWS::IAM::ManagedPolicy", "    Properties:"]
        lines += [f"      PolicyDocument:{' !Sub |' if '${' in body else ''}", textwrap.indent(body, " " * 8)]
    return "\n".join(lines) + "\n"


def _statement_parts(statement: Statement) -> Iterator[str]:
    heading = {"sid": _hcl((statement.sid,))} if statement.sid else {}
    yield _aligned({**heading, "effect": f'"{statement.effect}"'})
    yield f"{'not_' * statement.not_action}actions = {_hcl_list(statement.actions.items)}"
    yield f"{'not_' * statement.not_resource}resources = {_hcl_list(statement.resources.items)}"
    for condition in statement.conditions:
        values = f"[{', '.join(map(_hcl, condition.values.items))}]"
        attributes = {"test": _hcl(condition.operator), "variable": _hcl(condition.key), "values": values}
        yield _block("condition", [_aligned(attributes)])


def _block(header: str, parts: Sequence[str]) -> str:
    body = "\n\n".join(parts)
    return "\n".join([f"{header} {{", *(line and f"  {line}" for line in body.split("\n")), "}"])


def _aligned(attributes: dict[str, str]) -> str:
    width = max(map(len, attributes))
    return "\n".join(f"{name:{width}} = {value}" for name, value in attributes.items())


def _hcl_list(items: Sequence[Text]) -> str:
    return f"[{_hcl(items[0])}]" if len(items) == 1 else "[\n" + "".join(f"  {_hcl(item)},\n" for item in items) + "]"


def _hcl(value: Text) -> str:
    if len(value) == 1 and not isinstance(value[0], str):
        return _reference(value[0].name)
    pieces = (
        _HCL_ESCAPED.sub(_hcl_escape, piece) if isinstance(piece, str) else f"${{{_reference(piece.name)}}}"
        for piece in value
    )
    return f'"{"".join(pieces)}"'


def _hcl_escape(found: re.Match[str]) -> str:
    return found[0] * 2 if found[0] in "$%" else f"\\{found[0]}" if found[0] in '\\"' else f"\\u{ord(found[0]):04x}"


def _reference(name: str) -> str:
    return "data.{}.current.{}".format(*_DATA_SOURCES[name]) if name in _DATA_SOURCES else f"var.{_snake(name)}"


def _substitution(value: Text) -> str:
    return "".join(
        piece.replace("${", "${!")
        if isinstance(piece, str)
        else f"${{{_PSEUDO_PARAMETERS.get(piece.name) or _camel(piece.name)}}}"
        for piece in value
    )


def _comments(sentences: Sequence[str]) -> str:
    lines = (line for each in sentences for line in textwrap.wrap(harmless(each), 118, break_on_hyphens=False))
    return "\n".join(f"# {line}" for line in lines)


def _numbered(label: str, separator: str, count: int) -> list[str]:
    return [label] if count == 1 else [f"{label}{separator}{number + 1}" for number in range(count)]


def _words(name: str) -> list[str]:
    words = re.findall(r"[A-Z]+(?![a-z])[0-9]*|[A-Za-z][a-z0-9]*", name)
    return words or ["controller"]


def _snake(name: str) -> str:
    return "_".join(word.lower() for word in _words(name))


def _camel(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in _words(name))
