"""Tell a path's format from its content, and collect its policies."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from analyzer.documents import parse_documents, parse_json, read_text
from analyzer.errors import CallpathError
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.cloudformation import is_template, read_template
from analyzer.iam.read.crossplane import is_resource, read_resources
from analyzer.iam.read.embedded import Context, fill_blanks, find_policies
from analyzer.iam.read.statements import MAX_STATEMENTS, check_statement_count, decode
from analyzer.manifest.location import Location
from analyzer.partial import Entry, Placed, Unknown, Value, from_document, mappings, placed

MAX_FILES = 20_000
"""Under one directory."""

_TERRAFORM = (".tf", ".tofu", ".tf.json", ".tofu.json")
_TEMPLATES = (".tpl", ".tftpl", ".tmpl")
_SEARCHED = (".json", ".yaml", ".yml", ".template", "policy", *_TEMPLATES)
_JSON_START = re.compile(r'\s*+(?:\{\s*+"|\[\s*+\{\s*+")')
_TERRAFORM_TEMPLATE = re.compile(r'%\{|\$\$\{|\$\{[^{}\n]{0,200}?[("\[?]')
_TERRAFORM_BLOCK = re.compile(r'^(?:resource|data) "aws_iam_', re.MULTILINE)
_OTHER_ENGINE = re.compile(r"\{\{|\{%|<%")


def read_path(path: Path, findings: Findings) -> None:
    if path.is_dir():
        _read_directory(path, findings)
        return
    text = read_text(path)
    if path.name.lower().endswith(_TERRAFORM) or _TERRAFORM_BLOCK.search(text):
        from analyzer.iam.read.terraform import read_module

        read_module(path, findings)
    else:
        read_file(text, str(path), findings)


def read_file(text: str, file: str, findings: Findings, *, spell_arns: bool = True) -> None:
    at = Location(file, 1, None)
    if not text.strip():
        raise CallpathError(f"{file} is empty")
    _refuse_huge_json(text, at)
    documents = _parse(text, at, findings)
    for document in documents:
        if isinstance(document, dict) and isinstance(document := document.get("TemplateBody", document), Placed):
            body = next(iter(parse_documents(document, file, document.at.line)), None)
            document = from_document(body, file, document)
        if is_template(document):
            read_template(document, at, findings, spell_arns=spell_arns)
        elif isinstance(document, dict) and "terraform_version" in document:
            from analyzer.iam.read.plan import read_plan

            read_plan(document, at, findings)
        elif isinstance(document, Unknown):
            findings.add(Candidate(name=file, at=at), document)
        elif (
            isinstance(document, list) and document and all("Statement" in each for each in mappings(document) or [{}])
        ):
            # A list of documents is one policy that was split at the size limit.
            for index, part in enumerate(document):
                find_policies(
                    part, Context(f"{file}[{index}]", at, "managed", identities=(f"{file}[{index}]",)), findings
                )
                findings.attach([file], [Entry(0, f"{file}[{index}]")], at)
        elif not is_resource(document):
            find_policies(document, Context(file, at), findings)
    read_resources(list(filter(is_resource, documents)), at, findings)


def _refuse_huge_json(text: str, at: Location) -> None:
    """Counts statements first, since finding the line of every value takes thirty times as long."""

    def check(fields: dict[str, Value]) -> None:
        if isinstance(statements := fields.get("Statement"), list):
            check_statement_count(len(statements), at)

    if text.count('"Effect"') > MAX_STATEMENTS:
        with suppress(ValueError, RecursionError):  # The real parse reports these.
            json.loads(text, object_hook=check)


def _parse(text: str, at: Location, findings: Findings) -> list[Value]:
    is_json = bool(_JSON_START.match(text)) or at.file.lower().endswith(".json")
    is_template_file = at.file.endswith(_TEMPLATES) and "Fn::" not in text and "{{" not in text
    if is_json and is_template_file and _TERRAFORM_TEMPLATE.search(text):
        return [_rendered(text, at, findings)]
    try:
        documents = (
            [parse_json(text, at.file)]
            if is_json and not at.file.endswith((".yaml", ".yml"))
            else parse_documents(text, at.file)
        )
        return [from_document(document, at.file) for document in documents]
    except CallpathError as error:
        if engine := _OTHER_ENGINE.search(text):
            line = text.count("\n", 0, engine.start()) + 1
            raise CallpathError(
                f"{at.file}:{line}: this is a template ({engine[0]}), and is not valid until it is rendered",
                "give the output of its engine, such as `helm template`",
            ) from None
        if is_json and re.search(r"[$%]\{", text) and "limit" not in error.message:
            return [_rendered(text, at, findings)]
        raise


def _rendered(text: str, at: Location, findings: Findings) -> Value:
    if _TERRAFORM_TEMPLATE.search(text):
        from analyzer.iam.read.terraform import read_template_file

        value = read_template_file(text, at.file, findings)
    else:
        value = fill_blanks(placed(text, at, tuple(range(1, text.count("\n") + 2))), findings.placeholders, at)
    document = decode(value, at, findings.placeholders)
    if type(document) is Unknown:
        raise CallpathError(
            f"{document.at or at}: this is a template, and is not valid until it is rendered: {document.reason}",
            "set its variables with --var, or give the Terraform module that renders it",
        )
    return document


def _read_directory(directory: Path, findings: Findings) -> None:
    """A Terraform module, or else every module and policy file below."""
    files = _files_under(directory, findings)
    modules = sorted({file.parent for file in files if file.name.endswith(_TERRAFORM)})
    if modules:
        from analyzer.iam.read.terraform import read_modules

        read_modules([directory] if directory in modules else modules, directory, findings)
    if directory in modules and findings.candidates:
        return
    read = {file for each in findings.candidates for file in each.files}
    for file in files:
        if file.name.lower().endswith(_SEARCHED) and not file.name.endswith(_TERRAFORM) and str(file) not in read:
            try:
                if "Statement" in (text := read_text(file)):
                    read_file(text, str(file), findings)
            except CallpathError as error:
                findings.skipped.append(f"Not read: {error.message}.")


def _files_under(directory: Path, findings: Findings) -> list[Path]:
    root, found = Path(os.path.realpath(directory)), []
    for parent, directories, names in os.walk(directory):
        directories[:] = sorted(name for name in directories if not name.startswith(".") and name != "node_modules")
        for path in (Path(parent, name) for name in sorted(names) if not name.startswith(".")):
            if (
                not path.name.endswith(_TERRAFORM)
                and path.is_symlink()
                and not Path(os.path.realpath(path)).is_relative_to(root)
            ):
                findings.skipped.append(f"{path} leads outside {directory} and is not read.")
            elif path.is_file():
                found.append(path)
        if len(found) > MAX_FILES:
            raise CallpathError(
                f"{directory} holds more than the limit of {MAX_FILES:,} files", "name the policy's file"
            )
    return found
