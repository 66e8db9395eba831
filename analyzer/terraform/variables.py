"""The values of input variables: from `--var`, the files that Terraform loads by itself, a module call, or defaults."""

import json
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.documents import parse_json, read_text
from analyzer.errors import CallpathError
from analyzer.manifest.location import Location
from analyzer.partial import Placeholders, Unknown, Value, blank, from_document, is_known
from analyzer.terraform.constraints import convert, is_expression
from analyzer.terraform.expressions import evaluate
from analyzer.terraform.file_functions import render_template
from analyzer.terraform.files import Tree
from analyzer.terraform.nodes import Node
from analyzer.terraform.syntax import Attribute, parse_expression, parse_file
from analyzer.terraform.values import EvaluationError, Run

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


def read_variables(path: Path) -> dict[str, str]:
    """A `.tfvars` file's values, spelled as `--var` takes them."""
    text, file, run = read_text(path), str(path), Run(Placeholders())
    if path.suffix == ".json":
        values = parse_json(text, file)
    else:
        attributes = parse_file(text, file).attributes
        values = {name: render_template(each.expression, file, {}, run) for name, each in attributes.items()}
    if not isinstance(values, dict) or not is_known(values):
        raise CallpathError(f"{path} must set variables to constants")
    return {
        name: value if isinstance(value, str) else json.dumps(value).replace("${", "$${").replace("%{", "%%{")
        for name, value in values.items()
        if value is not None
    }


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
        value = constant(parse_expression(text, f"--var {name}")) if is_expression(text, constraint) else text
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
