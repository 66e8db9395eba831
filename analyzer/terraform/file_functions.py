"""`file`, `templatefile`, `fileexists` and `fileset`. A path that leaves the tree gives an unknown."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from analyzer.manifest.location import Location
from analyzer.partial import Unknown, Value, is_known, placed
from analyzer.terraform.expressions import Bindings, evaluate
from analyzer.terraform.files import OutsideTreeError, Tree
from analyzer.terraform.nodes import Node
from analyzer.terraform.values import EvaluationError, Run, make_set


def call_on_files(function: str, arguments: Sequence[Value], tree: Tree, base: Path, run: Run, at: Location) -> Value:
    if len(arguments) != (2 if function in ("templatefile", "fileset") else 1):
        raise EvaluationError(f"the arguments of {function}() are not valid")
    written = run.string(arguments[0])
    if not is_known(written):
        return run.derived(at, function + "({})", arguments)
    path = Path(os.path.normpath(base / written))
    try:
        if written.startswith("~") or not tree.holds(path):
            raise OutsideTreeError
        if function == "fileexists":
            return tree.is_file(path)
        if function == "fileset":
            return _fileset(path, run.string(arguments[1]), run, at)
        if function == "templatefile":
            return render_template(tree.template(path), str(path), arguments[1], run)
        text = tree.text(path)
        return placed(text, Location(str(path), 1, None), tuple(range(1, text.count("\n") + 2)))
    except OutsideTreeError:
        return run.failure(at, f"{written} is outside {tree.root}, so it is not read")
    except FileNotFoundError:
        return run.failure(at, f"there is no file {written}")


def render_template(template: Node, file: str, variables: Value, run: Run) -> Value:
    """A name that `variables` lacks is unknown."""
    bindings: Bindings = variables if isinstance(variables, dict) else {}
    return evaluate(template, file, _TemplateScope(run), bindings)


def _fileset(directory: Path, pattern: str, run: Run, at: Location) -> Value:
    if not is_known(pattern) or not re.fullmatch(r"[\w.-]*\*?[\w.-]*", pattern) or "*" not in pattern:
        return run.failure(at, f"the pattern {pattern} is not evaluated")
    return make_set(path.name for path in directory.glob(str(pattern)) if path.is_file())


class _TemplateScope:
    def __init__(self, run: Run) -> None:
        self.run = run

    def lookup(self, name: str, at: Location) -> Value:
        return Unknown(name, at)

    def call_on_files(self, function: str, arguments: Sequence[Value], at: Location) -> Value:
        return self.run.failure(at, f"{function}() is not evaluated inside a template")
