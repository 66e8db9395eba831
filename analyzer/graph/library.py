"""Library models: what a call into unseen code does, as libraries.yaml states it."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import msgspec
from msgspec import Struct


class SettingModel(Struct, frozen=True, forbid_unknown_fields=True):
    """The call declares a setting. Numbers are argument positions; without a `target` the result is the value."""

    source: Literal["flag", "chain", "lookup", "env", "config-map", "entries"] = "flag"
    name: int | None = None
    target: int | None = None
    default: int | None = None
    short: int | None = None
    env: int | None = None


Signal = Literal[
    "waits",  # It sleeps, which makes a loop around it a polling loop.
    "collects",  # It keeps its callback's error...
    "joins",  # ...for this call to return.
    "watches",  # The controller runs whenever a resource changes.
    "fires-once",  # The controller runs once, and again only if it asks to.
    "readiness",  # Its arguments are the conditions that Ready depends on.
    "condition-true",
    "condition-false",
    "standard-condition",  # Its last argument is a condition with a Type and a Status.
    "gets-condition",  # The condition that its last argument names or, with none, Ready.
    "is-true",  # It tests the condition that it is called on, or that its last argument names.
    "is-false",
    "is-unknown",
    "is-ready",
    "terminal",  # The error that it wraps is not retried.
    "appends-error",  # It adds an error to the variable that its first argument points at.
    "requeues",
    "times-out",  # It fails in the end if its callback never reports success.
    "parses",  # Flags have their values from here on.
    "sets-env",  # The program changes the variable named first or, with no such argument, any.
    "sets-flag",  # The program overwrites a flag by name.
    "unread-flag",  # It registers flags that analysis does not list.
]


class Behaviour(Struct, frozen=True, forbid_unknown_fields=True):
    access: Literal["ignores", "reads", "keeps", "fills", "calls"] = "calls"
    """Each level adds to the last: calls function arguments, may hand arguments back later, may change what they
    export, may call any exported method."""
    methods: tuple[str, ...] = ()
    """Methods that it calls on its arguments at any level."""
    into_fields: bool = False
    """It calls `methods` on the types of an argument's fields too, at any depth."""
    changes_first_only: bool = False
    carries: bool = False
    """Results, and what callbacks receive, are made of the arguments and of what callbacks return."""
    each: bool = False
    """Its callback runs once for each element of the first argument."""
    times: int | None = None
    """Its callback runs as often as this argument says."""
    computes: str | None = None
    """How gates evaluate the result; see gates/helpers.py."""
    root: Literal["controller", "handler", "loop"] | None = None
    """What it calls is a root."""
    setting: SettingModel | None = None
    context: Literal["store", "load"] | None = None
    results: Literal["store", "load"] | None = None
    """It keeps what its callbacks return, or returns just that."""
    exits: Literal["always", "on-error"] | None = None
    fatal_errors: bool = False
    """An error from a callback ends the program."""
    logs: bool = False
    verb: str | None = None
    """The Kubernetes write that it makes."""
    signal: Signal | None = None
    gap: str | None = None
    replaces_source: bool = False
    """The model is used even where the source is seen: for a method, or a function that returns this type."""
    modelled: bool = True

    @property
    def leaks(self) -> bool:
        """Whether a result may be something that the program handed to unseen code earlier."""
        return self.access in ("keeps", "fills", "calls")


class _Library(Struct, forbid_unknown_fields=True):
    packages: str
    default: dict[str, Any] = {}
    functions: dict[str, dict[str, Any]] = {}
    constants: dict[str, str | int] = {}


@cache
def _libraries() -> list[_Library]:
    return msgspec.yaml.decode(files(__package__).joinpath("libraries.yaml").read_bytes(), type=list[_Library])


@cache
def _library(package: str) -> _Library | None:
    return next((library for library in _libraries() if re.fullmatch(library.packages, package)), None)


@cache
def behaviour(package: str, name: str) -> Behaviour:
    library = _library(package)
    if library is None:
        is_standard = "." not in package.partition("/")[0]
        # Generated gRPC code lives in a package of its own for each service.
        return Behaviour(modelled=is_standard, root="handler" if re.fullmatch(r"Register\w+Server", name) else None)
    own = next((fields for pattern, fields in library.functions.items() if _matches(pattern, name)), {})
    return msgspec.convert(library.default | own, Behaviour)


def _matches(pattern: str, name: str) -> bool:
    """Most patterns are plain names, and compiling them all would take longer than matching."""
    is_plain = pattern.replace("|", "").isalnum()
    return name in pattern.split("|") if is_plain else re.fullmatch(pattern, name) is not None


def constant(package: str, name: str) -> str | int | None:
    library = _library(package)
    return library.constants.get(name) if library else None


@cache
def replaces_source(package: str, name: str) -> bool:
    return any(
        fields.get("replaces_source") and pattern == name and re.fullmatch(library.packages, package)
        for library in _replacing()
        for pattern, fields in library.functions.items()
    )


@cache
def _replacing() -> list[_Library]:
    return [each for each in _libraries() if any("replaces_source" in fields for fields in each.functions.values())]
