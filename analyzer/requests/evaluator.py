"""The evaluator for what a site sends: one frame for each instance, joined over all callers, with no conditions."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property

from msgspec.structs import replace

from analyzer.gates.logic import FALSE, TRUE, Formula
from analyzer.gates.settings import SettingsEvaluator
from analyzer.gates.values import ANYTHING, ZERO, Collection, Frame, Input, Item, Object, Pieces, Value
from analyzer.golang import ir
from analyzer.golang.types import Type
from analyzer.graph.model import Instance, Opaque, Writer
from analyzer.graph.sdk import is_sdk
from analyzer.manifest.location import Location


class RequestEvaluator(SettingsEvaluator):
    sees_sdk_data = True
    max_depth = 4
    fuel = 1 << 30
    """How many more terms may be evaluated. Past that they are unknown."""

    def follows(self, instance: Instance) -> bool:
        return True

    def may_name_resources(self, frame: Frame) -> bool:
        return True

    def running(self, instance: Instance) -> Formula:
        return TRUE

    def value(self, frame: Frame, term: ir.Term) -> Value:
        self.fuel -= 1
        return (
            super().value(frame, term) if self.fuel > 0 or type(term) is ir.Const else frame.values.get(term, ANYTHING)
        )

    def reached(self, frame: Frame, guard: ir.Term) -> Formula:
        return FALSE if guard is ir.FALSE else TRUE

    def truth(self, frame: Frame, term: ir.Term, line: int) -> tuple[Formula, Formula]:
        return (FALSE, TRUE) if term is ir.NIL else (TRUE, TRUE)

    def is_set(self, each: Hashable, at: Callable[[], Location]) -> tuple[Formula, Formula]:
        return (FALSE, TRUE) if each is None or each is ZERO else (TRUE, TRUE)

    def is_changed(self, each: Input, name: str) -> bool:
        """Where a whole struct may be replaced, the user's own is still one that can be sent."""
        field = each.type.pointee.fields.get(name)
        return not (field and field.type.kind == "struct") and super().is_changed(each, name)

    def literals_of(self, type_: Type) -> list[Object]:
        return [
            Object(type_, None, literal, self.open(instance))
            for instance in self.flow.instances
            for literal in instance.body.literals
            if instance.file.type(literal.type).pointee is type_
        ]

    def assigned_fields(self, struct: Object) -> list[str]:
        entries = struct.term.entries if type(struct.term) is ir.Composite else []
        stored = [name for name in self._sdk_stores if self.stores_to(struct, name)]
        return sorted({entry.name for entry in entries if entry.name}.union(stored))

    def stores_to(self, each: Object, name: str) -> list[Writer]:
        stores = self._sdk_stores.get(name, {})
        return [writer for writer, package in stores.items() if self._may_store_to(each, writer, package)]

    @cached_property
    def _sdk_stores(self) -> dict[str, dict[Writer, str]]:
        """The assignments into unseen code's values that are made in files that import an SDK."""
        found: dict[str, dict[Writer, str]] = {}
        for name, stores in self.flow.foreign_stores.items():
            for writer, package in stores.items():
                if any(is_sdk(path) for _, path in writer.instance.file.syntax.imports):
                    found.setdefault(name, {})[writer] = package
        return found

    def _may_store_to(self, struct: Object, writer: Writer, package: str) -> bool:
        if package not in ("", struct.type.package):
            return False
        assert type(writer.effect) is ir.Store and isinstance(writer.effect.target, ir.Select | ir.Index | ir.Deref)
        target = writer.effect.target
        owner = (target if type(target) is ir.Select else target.base).base  # type: ignore[attr-defined]
        tokens = self.flow.tokens(writer.instance, owner)
        if package and not any(type(token) is Opaque and token.type == struct.type.name for token in tokens):
            return False
        value = self.value(self.open(writer.instance), owner)
        owners = self.without_pointers(value)
        return any(each.term is struct.term if type(each) is Object else bool(package and each) for each in owners)

    def compute_last(self, frame: Frame, call: ir.Call, index: int) -> Value:
        def last(each: Hashable) -> Value:
            if type(each) is not Pieces:
                return ANYTHING
            return {replace(each.input, subject=replace(each.input.subject, part=(each.separator, -1))): TRUE}

        return self.map(self.value(frame, call.arguments[0]), last)

    def returns(self, frame: Frame, checked: bool) -> list[ir.Return]:
        """What comes back beside an error is never sent."""
        return super().returns(frame, True)

    def items(self, value: Value, at: Callable[[], Location]) -> list[Item]:
        """An item is certain if every alternative holds it."""
        if len(value) < 2:
            return super().items(value, at)
        held = [
            {_identity(item) for item in each.items if item.certain} if type(each) is Collection else set()
            for each in value
        ]
        shared = set.intersection(*held)
        items = {(item.value, item.key): item for item in super().items(value, at)}
        return [Item(TRUE, item.value, item.key, _identity(item) in shared) for item in items.values()]


def _identity(item: Item) -> Hashable:
    return frozenset(item.key()) if item.key else item.value
