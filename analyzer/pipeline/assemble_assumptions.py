"""The assumptions of a profile that apply to the version at hand."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from analyzer.golang.program import Program
from analyzer.manifest.gate import Gate
from analyzer.manifest.location import Location
from analyzer.manifest.model import Assumption, Setting
from analyzer.manifest.wording import gate_text
from analyzer.targets.profile import Profile


def assumptions_of(
    profile: Profile, program: Program, settings: Mapping[str, Setting], kinds: Collection[str]
) -> tuple[Assumption, ...]:
    """Those whose anchor is found, with the alternatives whose settings and kinds this version has."""
    found = []
    for fact in profile.assumptions:
        any_of = tuple(
            term
            for term in fact.only_if
            if all(it.subject.setting in settings or it.subject.kind in kinds for it in term)
        )
        if any_of and (at := _anchor(program, fact.anchor)):
            gate = Gate(gate_text(any_of, settings), any_of)
            found.append(Assumption(fact.name, fact.reason, gate, at, fact.field, fact.resource_type, fact.action))
    return tuple(found)


def _anchor(program: Program, text: str) -> Location | None:
    """The first line of code with a string literal that is this text, or a path that ends in it."""
    ending = text.encode() + b'"'
    pattern = re.compile(rb'(?m)^(?:[^/\n]|/[^/])*?["/]' + re.escape(ending.removeprefix(b"/")))
    for file in program.files():
        source = file.syntax.source
        position = source.find(ending)
        while position >= 0:
            start = source.rfind(b"\n", 0, position) + 1
            if pattern.match(source[start : position + len(ending)]):
                return file.location(source.count(b"\n", 0, position) + 1)
            position = source.find(ending, position + 1)
    return None
