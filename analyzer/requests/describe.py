"""Describe the request of a site: the input's fields, its tags, and a region that the code fixes.

The input is evaluated for all callers at once, so a field is listed if any of them may set it. What cannot be followed
is an unknown piece of text, and makes a tagging or the request incomplete.
"""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import cache

from analyzer.gates.operators import pieces_of
from analyzer.gates.values import ANYTHING, UNKNOWN, ZERO, Collection, Input, Item, KeyOf, Named, Object, Value
from analyzer.golang import ir
from analyzer.golang.types import Type
from analyzer.graph import sdk
from analyzer.graph.model import Instance, Opaque, Site
from analyzer.manifest.gate import Subject
from analyzer.manifest.location import Location
from analyzer.manifest.request import Request, Tag, Tagging, Text
from analyzer.requests.evaluator import RequestEvaluator

_MAX_NESTING = 5
_MAX_VALUES = 12
_MAX_ITEMS = 24
_FUEL_FOR_TAGS = 20_000
_FUEL_FOR_FIELD = 250
_UNKNOWN_TEXT: Text = (None,)


class Requests:
    def __init__(self, evaluator: RequestEvaluator) -> None:
        self._evaluator, self._flow = evaluator, evaluator.flow
        self._regions = cache(self._fixed_regions)
        setters = {called.package for _, called in self._flow.library_calls if re.match("Set[A-Z]", called.name)}
        self._with_setters = {path for path in setters if (service := sdk.service_of(path)) and service.version == 1}

    def of(self, sites: list[Site]) -> Request:
        """The request of one line, over all the contexts in which it was analysed."""
        self._evaluator.fuel = _FUEL_FOR_TAGS
        inputs = self._evaluator.union(self._input(site) for site in sites)
        description = _Description(self._evaluator)
        objects = [each for each in description.plain(inputs) if each is not None]
        for each in objects:
            if type(each) is Object:
                description.add_struct(each, "", len(objects) == 1)
        seen = all(type(each) is Object and each.type.package not in self._with_setters for each in objects)
        return Request(
            tuple(dict.fromkeys(description.taggings)),
            {path: tuple(texts) for path, texts in sorted(description.fields.items())},
            bool(inputs) and seen and description.complete,
            self._regions(sites[0].operation.service),
        )

    def _input(self, site: Site) -> Value:
        call, instance = site.origin.effect, site.origin.instance
        wanted = f"{site.operation.name}Input"
        for term in call.arguments if type(call) is ir.Call else ():
            if self._may_be(instance, term, wanted):
                value = self._evaluator.value(self._evaluator.open(instance), term)
                return (self._handed_off(instance, wanted) if UNKNOWN in value else None) or value
        return self._handed_off(instance, wanted) or {UNKNOWN: self._evaluator.running(instance)}

    def _may_be(self, instance: Instance, term: ir.Term, wanted: str) -> bool:
        return any(type(token) is Opaque and token.type == wanted for token in self._flow.tokens(instance, term))

    def _handed_off(self, instance: Instance, wanted: str) -> Value:
        """For a worker: the inputs that those who wake it were given."""
        found, senders = [instance], []
        for each in found:
            senders += [edge.caller for edge in each.callers if edge.kind == "handoff"]
            if not senders and len(found) < 2 * _MAX_NESTING:
                found += [edge.caller for edge in each.callers if edge.caller not in found]
        return self._evaluator.union(
            self._evaluator.value(self._evaluator.open(sender), parameter)
            for sender in senders
            for parameter in sender.body.parameters
            if self._may_be(sender, parameter, wanted)
        )

    def _fixed_regions(self, service: sdk.Service) -> tuple[str, ...]:
        """The regions of a service's clients, if each constructor's caller names them."""
        regions: set[str] = set()
        for invocation, called in self._flow.library_calls:
            call, instance = invocation.effect, invocation.instance
            if sdk.service_of(called.package) != service or not sdk.result_type(called.package, called.name):
                continue
            assert type(call) is ir.Call
            self._evaluator.fuel = _FUEL_FOR_TAGS
            given = [each.base if type(each) is ir.Address else each for each in call.arguments]
            terms = [
                e.value for each in given if type(each) is ir.Composite for e in each.entries if e.name == "Region"
            ]
            terms += [
                store.value
                for store in instance.body.stores
                if type(store.target) is ir.Select and store.target.name == "Region" and store.target.base in given
                and store.guard is call.guard and store.order < call.order
            ]  # fmt: skip
            value = self._evaluator.union(self._evaluator.value(self._evaluator.open(instance), t) for t in terms)
            named = _Description(self._evaluator).plain(value)
            if not named or not all(type(each) is str for each in named):
                return ()
            regions.update(map(str, named))
        return tuple(sorted(regions))


class _Description:
    def __init__(self, evaluator: RequestEvaluator) -> None:
        self._evaluator = evaluator
        self.fields: dict[str, dict[Text, None]] = {}
        self.taggings: list[Tagging] = []
        self.complete = True
        self._types: dict[str, Type] = {}

    def plain(self, value: Value) -> list[Hashable]:
        """The alternatives of a value, without pointers."""
        return [None if each is ZERO else each for each in self._evaluator.without_pointers(value)]

    def add_struct(self, struct: Object, prefix: str, always: bool) -> None:
        names = self._evaluator.assigned_fields(struct)
        for name in sorted(names, key=lambda name: "Tag" not in name):
            self._evaluator.fuel = _FUEL_FOR_TAGS if "Tag" in name else _FUEL_FOR_FIELD
            value = self._field(struct, name)
            if name == "TagSpecifications":
                self._add_specifications(prefix + name, value, always, _location(struct))
            elif name in ("Tags", "TagList", "TagsToAdd"):
                self.taggings.append(self._tagging(prefix + name, "", always, value, _location(struct)))
            else:
                self._add_value(prefix + name, value, always)
                self._resolve_unknown(prefix + name)

    def _resolve_unknown(self, path: str) -> None:
        """AWS never returns a `...Request` struct, so one that was lost track of is one of the program's literals."""
        type_ = self._types.pop(path, None)
        if type_ and type_.name.endswith("Request") and self.fields.pop(path, None):
            for struct in self._evaluator.literals_of(type_):
                self.add_struct(struct, f"{path}.", False)

    def _field(self, struct: Object, name: str) -> Value:
        return self._evaluator.member({struct: self._evaluator.running(struct.frame.instance)}, name)

    def _add_value(self, path: str, value: Value, always: bool, depth: int = 0) -> None:
        alternatives = self.plain(value)
        for each in alternatives:
            if depth + path.count(".") > _MAX_NESTING:
                self.fields.setdefault(path, {})[_UNKNOWN_TEXT] = None
            elif type(each) is Object and each.type.kind == "foreign":
                self._types[path] = each.type
                self.add_struct(each, f"{path}.", always and len(alternatives) == 1)
            elif type(each) is Collection:
                for position, item in enumerate(each.items):
                    self._add_value(path, item.value() if position < _MAX_ITEMS else ANYTHING, False, depth + 1)
            elif each is not None:
                texts = self.fields.setdefault(path, {})
                texts[_text(each) if len(texts) < _MAX_VALUES else _UNKNOWN_TEXT] = None

    def _items(self, value: Value, at: Location) -> list[Item]:
        return self._evaluator.items(dict.fromkeys(self.plain(value), next(iter(value.values()), None)), lambda: at)  # type: ignore[arg-type]

    def _add_specifications(self, path: str, value: Value, always: bool, at: Location) -> None:
        for item in self._items(value, at):
            for each in self.plain(item.value()):
                names = self.plain(self._field(each, "ResourceType")) if type(each) is Object else []
                type_ = _resource_type(names[0]) if len(names) == 1 else None
                if type(each) is Object and type_:
                    tags = self._field(each, "Tags")
                    self.taggings.append(self._tagging(path, type_, always and item.certain, tags, _location(each)))
                else:
                    self.fields[path] = {_UNKNOWN_TEXT: None}
                    self.complete = False

    def _tagging(self, path: str, resource_type: str, always: bool, value: Value, at: Location) -> Tagging:
        tags: dict[Text, Tag] = {}
        merged: dict[Subject, None] = {}
        complete = True
        for item in self._items(value, at):
            keys, values = self._key_and_value(item)
            text = _text(values[0]) if len(set(values)) == 1 and len(keys) == 1 else _UNKNOWN_TEXT
            for key in keys:
                if type(key) is KeyOf:
                    merged[key.subject] = None
                elif _text(key) == _UNKNOWN_TEXT:
                    complete = False
                else:
                    tag = Tag(_text(key), text, item.certain and len(keys) == 1)
                    known = tags.setdefault(tag.key, tag)
                    tags[tag.key] = Tag(
                        tag.key, text if known.value == text else _UNKNOWN_TEXT, known.always or tag.always
                    )
        return Tagging(path, resource_type, always, tuple(tags.values()), tuple(merged), complete, at)

    def _key_and_value(self, item: Item) -> tuple[list[Hashable], list[Hashable]]:
        if item.key:
            return self.plain(item.key()), self.plain(item.value())
        tag = item.value()
        keys, values = (self.plain(self._evaluator.member(tag, name)) for name in ("Key", "Value"))
        return [key for key in keys if key is not None] or [UNKNOWN], values


def _location(struct: Object) -> Location:
    return struct.frame.instance.file.location(getattr(struct.term, "line", struct.frame.instance.body.line))


def _text(each: Hashable) -> Text:
    if type(each) is Input and each.type.pointee.kind != "string":
        return _UNKNOWN_TEXT
    return (str(each).lower(),) if type(each) in (bool, int) else pieces_of(each)


def _resource_type(each: Hashable) -> str | None:
    """`ResourceTypeLaunchTemplate` is `launch-template`."""
    if type(each) is Named and each.name.startswith("ResourceType"):
        return "-".join(re.findall("[A-Z][a-z0-9]*", each.name)[2:]).lower()
    return each if type(each) is str else None
