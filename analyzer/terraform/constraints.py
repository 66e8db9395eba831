"""Convert a variable's value to its declared type, filling in `optional` attributes."""

from collections.abc import Callable

from analyzer.partial import Unknown, Value, is_known, placed_map
from analyzer.terraform import nodes
from analyzer.terraform.nodes import Node
from analyzer.terraform.values import EvaluationError, Lazy, Run, make_set, to_number


def is_expression(text: str, constraint: Node | None) -> bool:
    """Whether the text of a `--var` is parsed, rather than taken as it is written."""
    keyword = _keyword(constraint) if constraint else "any"
    if keyword == "any":
        return text.startswith(("[", "{")) or text in ("true", "false")
    return keyword not in ("string", "number", "bool")


def convert(value: Value, constraint: Node | None, run: Run, evaluate: Callable[[Node], Value]) -> Value:
    if value is None or constraint is None or isinstance(value, Lazy):
        return value
    keyword = _keyword(constraint)
    if isinstance(value, Unknown):
        return run.string(value) if keyword == "string" and type(value) is Unknown else value
    if keyword == "string":
        return value if isinstance(value, str) else run.string(value)
    if keyword == "bool":
        return run.boolean(value)
    if keyword == "number":
        return to_number(value) if is_known(value) else value
    if not isinstance(constraint, nodes.Call) or not constraint.arguments:
        return value
    inner = constraint.arguments[0]
    if keyword == "optional":
        return convert(value, inner, run, evaluate)
    if keyword in ("list", "set", "tuple") and isinstance(value, list):
        items = value if keyword == "tuple" else [convert(item, inner, run, evaluate) for item in value]
        return make_set(items) if keyword == "set" else list(items)
    if keyword == "map" and isinstance(value, dict):
        return {key: convert(item, inner, run, evaluate) for key, item in value.items()}
    if keyword == "object" and isinstance(value, dict) and isinstance(inner, nodes.Object):
        fields = {}
        for key, field in inner.items:
            name = run.string(evaluate(key))
            given = value.get(name)
            if isinstance(field, nodes.Call) and field.function == "optional":
                given = evaluate(field.arguments[1]) if given is None and len(field.arguments) > 1 else given
            elif name not in value:
                raise EvaluationError(f'the attribute "{name}" is required')
            fields[name] = convert(given, field, run, evaluate)
        return placed_map(fields, value.at) if hasattr(value, "at") else fields
    raise EvaluationError(f"a value of type {keyword} is required")


def _keyword(constraint: Node) -> str:
    match constraint:
        case nodes.Name(name=keyword) | nodes.Call(function=keyword) | nodes.Template(parts=[nodes.Text(text=keyword)]):
            return keyword
    return "any"
