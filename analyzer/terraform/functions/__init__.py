"""Terraform's built-in functions. One that is not here gives an unknown."""

from analyzer.manifest.location import Location
from analyzer.partial import Either, Unknown, Value, is_known
from analyzer.terraform.functions import containers, encodings, scalars, strings  # noqa: F401 (they fill the table)
from analyzer.terraform.functions.registry import FUNCTIONS, Site, UndecidedError
from analyzer.terraform.values import EvaluationError, Lazy, Run


def call_function(name: str, arguments: list[Value], run: Run, at: Location) -> Value:
    name = name.removeprefix("core::")
    form = f"{name}({', '.join(['{}'] * len(arguments))})"
    if name not in FUNCTIONS:
        return Unknown(run.failure(at, "").name.replace("expression", name), at, f"{name}() is not evaluated")
    implementation, needs = FUNCTIONS[name]
    if name not in ("lookup", "length", "element"):
        run.allow(max(map(run.size, arguments), default=0), at)
    choices = [(index, each) for index, each in enumerate(arguments) if isinstance(each, Either)]
    if len(choices) == 1 and needs != "nothing":
        ((index, choice),) = choices
        run.spend(2, at)
        try:
            variants = ([*arguments[:index], option, *arguments[index + 1 :]] for option in choice.options)
            return run.either(choice.condition, *(call_function(name, variant, run, at) for variant in variants))
        except EvaluationError:
            return run.derived(at, form, *arguments)
    opaque = any(isinstance(each, Unknown | Lazy) for each in arguments)
    if (needs != "nothing" and opaque) or (needs == "all" and not is_known(arguments)):
        return run.derived(at, form, *arguments)
    try:
        return implementation(Site(run, at), *arguments)
    except UndecidedError:
        return run.derived(at, form, *arguments)
    except (TypeError, ValueError, LookupError, ArithmeticError):
        raise EvaluationError(f"the arguments of {name}() are not valid") from None
