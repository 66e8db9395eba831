"""The identity policies of a Terraform module's source, and of the modules below it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from analyzer.errors import CallpathError
from analyzer.iam.read.candidates import Candidate, Findings
from analyzer.iam.read.provider import DOCUMENT, POLICIES, TYPES, document_json, read_resources
from analyzer.manifest.location import Location
from analyzer.partial import Either, Entry, Value, entries
from analyzer.terraform.blocks import Body, Instance
from analyzer.terraform.file_functions import render_template
from analyzer.terraform.files import generated_type
from analyzer.terraform.module import Module, load_module
from analyzer.terraform.references import Reference, attributes_of, references
from analyzer.terraform.syntax import Attribute, Block, parse_template
from analyzer.terraform.values import Run

_ROLE_MODULE = re.compile("iam|irsa|pod-identity|blueprints-addon/")
"""The source of a module that grants only what it is passed, or what an `attach_` argument switches on."""


def _json(instance: Instance) -> Value:
    return document_json(instance, instance.module.run)


def read_template_file(text: str, file: str, findings: Findings) -> Value:
    """A file for `templatefile`, with `--var` as its variables."""
    run = Run(findings.placeholders)
    findings.placeholders.asked |= set(re.findall(r"\w+", text))
    return render_template(parse_template(text, file), file, dict(findings.placeholders.given), run)


def read_module(path: Path, findings: Findings, within: Path | None = None) -> None:
    computed = {(DOCUMENT, "json"): _json, (DOCUMENT, "minified_json"): _json}
    placeholders = findings.placeholders
    root = load_module(path, placeholders.given, computed, within=within, placeholders=placeholders)
    placeholders.asked |= {address.removeprefix("var.") for address in root.declared("var")}
    _Reader(list(root.walk()), findings).read()
    findings.skipped += (
        f"{each} leads outside {root.root.tree.root} and is not read." for each in root.root.tree.skipped
    )


def read_modules(directories: list[Path], within: Path, findings: Findings) -> None:
    """Each of the modules that no other calls. With several, a policy's name starts with its directory."""
    called = set()
    for directory in directories if len(directories) > 1 else ():
        with suppress(CallpathError):
            module = load_module(directory, within=within)
            calls = (
                Body(module, module.declarations.blocks[address], {}, None) for address in module.declared("module")
            )
            called |= set(map(module.source_of, calls))
    roots = [directory for directory in directories if Path(os.path.normpath(directory)) not in called]
    if len(roots) == 1:
        read_module(roots[0], findings, within)
        return
    for directory in roots:
        own = Findings(findings.placeholders)
        try:
            read_module(directory, own, within)
        except CallpathError as error:
            findings.skipped.append(f"Not read: {error.message}.")
        findings.include(own, f"{directory.relative_to(within).as_posix()}/")


class _Reader:
    def __init__(self, modules: list[Module], findings: Findings) -> None:
        self.modules = modules
        self.findings = findings
        self.users: dict[Reference, Candidate | None] = {}
        """For each document that goes into something else, the policy that it ends up in."""

    def read(self) -> None:
        first = len(self.findings.candidates)
        resources = [instance for module in self.modules for kind in TYPES for instance in module.instances(kind)]
        made = read_resources(resources, self.findings)
        for resource in resources:
            for candidate in made[resource.address]:
                self.trace(candidate, resource.module, self.policy_arguments(resource.module, resource.declared))
        for module in self.modules:
            self.read_absent(module)
            for call in module.instances("module"):
                if not module.child(call):
                    self.read_unseen_call(call)
        documents = [Reference(module, address) for module in self.modules for address in module.declared(DOCUMENT)]
        for module, address in documents:
            for part in references(module, attributes_of(module.declarations.blocks[address])):
                self.users.setdefault(part, None)
        for document in documents:
            self.read_document(document)
        if all(each.is_part for each in self.findings.candidates[first:]):
            self.read_locals(self.modules[0])

    def policy_arguments(self, module: Module, address: str) -> list[Attribute]:
        block = module.declarations.blocks[address]
        own = [attribute for name, attribute in block.attributes.items() if name in ("policy", "content", "for_each")]
        return own + [attribute for inner in block.blocks if _is_inline(inner) for attribute in attributes_of(inner)]

    def trace(self, candidate: Candidate, module: Module, attributes: Iterable[Attribute]) -> None:
        """Record the documents that a policy is made of, and the files that they are in."""
        pending, seen = references(module, attributes), set()
        while pending:
            reference = pending.pop()
            if reference.address.startswith(f"{DOCUMENT}.") and reference not in seen:
                seen.add(reference)
                earlier = self.users.get(reference)
                self.users[reference] = candidate if not earlier or earlier.switched_off else earlier
                pending += references(reference.module, attributes_of(_block(reference)))
        statements = candidate.document.statements if candidate.document else ()
        candidate.files = frozenset((*(_block(each).file for each in seen), *(each.at.file for each in statements)))

    def read_absent(self, module: Module) -> None:
        """Policies, and modules that may hold some, that have no instance."""
        for address in (each for kind in (*POLICIES, "aws_iam_role", "module") for each in module.declared(kind)):
            arguments = self.policy_arguments(module, address)
            has_policy = not address.startswith("aws_iam_role.") or any(
                map(_is_inline, _block(Reference(module, address)).blocks)
            )
            if has_policy and not module.expand(address):
                self.trace(self.switched_off(Reference(module, address)), module, arguments)

    def switched_off(self, reference: Reference) -> Candidate:
        module, block = reference.module, _block(reference)
        argument = "count" if "count" in block.attributes else "for_each"
        at = Location(block.file, block.attributes[argument].line, None)
        name = module.prefix + reference.address
        state = "count is 0" if argument == "count" else "for_each is empty"
        problem = CallpathError(
            f"{at}: {name} does not exist with these variables: its {state}", _switch(reference, argument)
        )
        candidate = Candidate(name=name, at=at, problem=problem, switched_off=True)
        self.findings.candidates.append(candidate)
        return candidate

    def read_unseen_call(self, call: Instance) -> None:
        """Take the documents that are passed to a module whose source is not at hand."""
        source = self.findings.name_of(call.get("source")).partition("?")[0].rpartition("@")[2]
        is_local = source.startswith(".")
        remedy = (
            "give a directory that holds both" if is_local else "run `terraform init`, or give `terraform show -json`"
        )
        switches = (name for name in call.block.attributes if name.startswith("attach_") and "custom" not in name)
        if any(map(call.get, switches)) or not _ROLE_MODULE.search(source):
            self.findings.unread.append(f"The source of {call.address} ({source}) is not at hand: {remedy}.")
            self.findings.attach([call.address], [Entry(0, f"what {call.address} itself grants")], call.at)
        for name, attribute in call.block.attributes.items():
            if not re.search("polic", name) or re.search("assume|trust|boundary|queue|bucket|key|kms", name):
                continue
            value = call.get(name)
            found = [Entry(None, value)] if _is_document(value) else entries(value)[0]
            for key, item, only_if in found:
                if _is_document(item):
                    address = f"{call.address}.{name}" + (f"[{key}]" if isinstance(key, str) or len(found) > 1 else "")
                    candidate = Candidate(name=address, at=call.place(name), holder=call.address)
                    self.findings.add(candidate, item, call.only_if or only_if)
                    self.trace(candidate, call.module, [attribute])
                elif isinstance(item, str) and item.startswith("arn:") and not name.startswith("node"):
                    self.findings.attach([call.address], [Entry(0, item, only_if)], call.place(name))

    def read_document(self, reference: Reference) -> None:
        is_part, user = reference in self.users, self.users.get(reference)
        if _names_principals(_block(reference)):
            self.findings.left_out += 1
            return
        found = reference.module.expand(reference.address)
        if not found:
            self.switched_off(reference).is_part = is_part
        for _, instance, _ in found:
            candidate = Candidate(
                name=instance.address, at=instance.at, kind=user.kind if user else "unstated", is_part=is_part
            )
            if is_part:
                candidate.read_later = partial(instance.attribute, "json", instance.at)
                self.findings.candidates.append(candidate)
            else:
                self.findings.add(candidate, instance.attribute("json", instance.at), instance.only_if)
                self.trace(candidate, reference.module, attributes_of(instance.block))

    def read_locals(self, module: Module) -> None:
        """A module that creates no policy may still spell one out for its caller."""
        outputs = {name: module.declarations.blocks[name].attributes.get("value") for name in module.declared("output")}
        seen = set()
        for name, attribute in ({f"local.{k}": v for k, v in module.declarations.locals.items()} | outputs).items():
            if attribute and _is_document(value := module.evaluate(attribute, {}, module)) and repr(value) not in seen:
                seen.add(repr(value))
                self.findings.add(Candidate(name=name, at=Location(attribute.file, attribute.line, None)), value)


def _block(reference: Reference) -> Block:
    return reference.module.declarations.blocks[reference.address]


def _is_inline(block: Block) -> bool:
    return generated_type(block) == "inline_policy"


def _names_principals(document: Block) -> bool:
    return any(inner.type == "principals" for statement in document.blocks for inner in statement.blocks)


def _is_document(value: Value) -> bool:
    if isinstance(value, Either):
        return any(map(_is_document, value.options))
    return "Statement" in value if isinstance(value, dict) else isinstance(value, str) and '"Statement"' in value


def _switch(reference: Reference, argument: str) -> str | None:
    """The option that would make a block exist: variables that are false or empty come first."""
    used = references(reference.module, [_block(reference).attributes[argument]])
    at = Location(_block(reference).file, _block(reference).line, None)
    values = {
        address.removeprefix("var."): module.named("var", address.removeprefix("var."), at)
        for module, address in used
        if address.startswith("var.")
    }
    unset = {name: value for name, value in values.items() if not value} or values
    options = [
        f"--var {name}={str(not value).lower() if isinstance(value, bool) else '...'}" for name, value in unset.items()
    ]
    if options:
        return f"set {' or '.join(sorted(options))}"
    call = reference.module.call
    return f"set the argument that switches it on in {call.address} ({call.at})" if call else None
