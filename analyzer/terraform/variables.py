"""The values of input variables: from `--var`, the files that Terraform loads by itself, a module call, or defaults."""

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.documents import parse_json
from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.partial import Unknown, Value, blank, from_document
from analyzer.terraform.constraints import convert, is_primitive
from analyzer.terraform.expressions import evaluate
from analyzer.terraform.files import Tree
from analyzer.terraform.nodes import Node
from analyzer.terraform.syntax import Attribute, parse_expression, parse_file
from analyzer.terraform.values import EvaluationError

if TYPE_CHECKING:
    from analyzer.terraform.module import Module


class Inputs:
    """What is set for the root module."""

    def __init__(self, tree: Tree, directory: Path, given: Mapping[str, str]) -> None:
        self._tree = tree
        self._directory = directory
        self.given = given

    @cached_property
    def stored(self) -> dict[str, Value]:
        """Each variable's `Attribute`, or its value if the file is JSON. Later files win."""
        automatic = [
            name for name in os.listdir(self._directory) if name.endswith((".auto.tfvars", ".auto.tfvars.json"))
        ]
        found: dict[str, Value] = {}
        for path in (
            self._directory / name for name in ("terraform.tfvars", "terraform.tfvars.json", *sorted(automatic))
        ):
            if not self._tree.holds(path):
                self._tree.skipped.append(path)
            elif self._tree.is_file(path) and path.suffix == ".json":
                values = from_document(parse_json(self._tree.text(path), str(path)), str(path))
                found |= values if isinstance(values, dict) else {}
            elif self._tree.is_file(path):
                found |= parse_file(self._tree.text(path), str(path)).attributes
        return found


def variable_value(module: "Module", name: str) -> Value:
    block = module.declarations.blocks[f"var.{name}"]
    at = Location(block.file, block.line, None)
    constraint = block.attributes["type"].expression if "type" in block.attributes else None
    unknown = Unknown(f"{module.prefix}var.{name}", at)
    inputs = module.root.inputs

    def constant(node: Node) -> Value:
        return evaluate(node, block.file, module, {})

    def setting(key: str) -> Value:
        return module.evaluate(block.attributes[key], {}, module) if key in block.attributes else unknown

    is_given = not module.call and name in inputs.given
    if is_given:
        text = inputs.given[name]
        value = text if is_primitive(constraint) else constant(parse_expression(text, f"--var {name}"))
    elif module.call and name in module.call.block.attributes:
        value = module.call.get(name)
    elif not module.call and name in inputs.stored:
        stored = inputs.stored[name]
        value = module.evaluate(stored, {}, module) if isinstance(stored, Attribute) else stored
    elif (value := setting("default")) == "" and not module.call:
        value = blank(unknown)
    if value is None and setting("nullable") is False:
        value = setting("default")
    try:
        return convert(value, constraint, module.run, constant)
    except EvaluationError as error:
        if is_given:
            raise CallpathError(f"--var {name}: {error}", f"the variable is declared at {at}") from None
        return Unknown(unknown.name, at, str(error))
