"""What modelled library functions compute. Each method is a `computes` value of libraries.yaml."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import partial

from analyzer.gates.activations import Activations
from analyzer.gates.logic import FALSE, TRUE, Formula
from analyzer.gates.operators import MAYBE, NO, YES, Truth, pieces_of, text_of
from analyzer.gates.values import (
    ANYTHING,
    SOMETHING,
    ZERO,
    Code,
    Collection,
    Frame,
    Input,
    Item,
    Parsed,
    Pieces,
    Pointer,
    Value,
    anything,
    constant,
)
from analyzer.golang import ir
from analyzer.graph.model import LibraryCall
from analyzer.manifest.gate import Subject

_VERB = re.compile(r"(%[^a-zA-Z%]*[a-zA-Z%])")
_MAX_ITEMS = 64


class Helpers(Activations):
    def library_result(self, frame: Frame, call: ir.Call, called: LibraryCall, index: int) -> Value:
        name = called.behaviour.computes
        compute: Callable[[Frame, ir.Call, int], Value] | None = getattr(
            self, f"compute_{name}".replace("-", "_"), None
        )
        return compute(frame, call, index) if compute and call.arguments else ANYTHING

    def _given(self, frame: Frame, call: ir.Call, position: int = 0) -> Value:
        return self.value(frame, call.argument(position) or ir.UNTRACKED)

    def _given_items(self, frame: Frame, call: ir.Call) -> list[Item]:
        return self.items(self._given(frame, call), self.at(frame, call.line))

    def _collected(self, frame: Frame, call: ir.Call, items: list[Item]) -> Value:
        """A library's result. It may be a map, to which an assignment adds."""
        possible = [item for item in items if item.when is not FALSE]
        return self.with_writes(frame, call, self.flow.scratch(frame.instance, call), possible, True)

    def _applied(self, frame: Frame, call: ir.Call) -> list[tuple[Item, Callable[[int], Value]]]:
        """Each item of the first argument, with the results of the callback for it."""
        items = self._given_items(frame, call)
        callback = next(iter(callbacks)) if len(callbacks := self._given(frame, call, 1)) == 1 else None
        edges = list(frame.instance.invocations[call].edges.values())
        if type(callback) is not Code or len(edges) != 1 or frame.depth >= self.max_depth or len(items) > _MAX_ITEMS:
            return [(item, lambda _: ANYTHING) for item in items]
        callee = edges[0].callee

        def results(item: Item) -> Callable[[int], Value]:
            argument = partial(self.item_argument, [Item(TRUE, item.value, item.key)])
            entered = Frame(callee, argument, callback.frame, frame.depth + 1, frame.is_open)
            return lambda index: self.returned(entered, index) if index < len(callee.body.result_types) else ANYTHING

        return [(item, results(item)) for item in items]

    def _passes(self, frame: Frame, call: ir.Call, item: Item, verdict: Value) -> Formula:
        return self.both(item.when, self.test(verdict, lambda each: self.is_set(each, self.at(frame, call.line)))[0])

    def compute_first(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self._given(frame, call, index)

    def compute_error(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return {SOMETHING: TRUE}

    def compute_pointer(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.new_variable(frame, call, partial(self._given, frame, call))

    def compute_pointee(self, frame: Frame, call: ir.Call, index: int) -> Value:
        value = self._given(frame, call)
        may_be_nil = self.logic.any(when for each, when in value.items() if not isinstance(each, Pointer | Input))
        return self.union([self.pointee(frame, call.arguments[0]), self.under(may_be_nil, {ZERO: TRUE})])

    def compute_pointee_or(self, frame: Frame, call: ir.Call, index: int) -> Value:
        is_nil, is_given = self.compare("==", self._given(frame, call), {None: TRUE}, self.at(frame, call.line))
        pointee = self.under(is_given, self.pointee(frame, call.arguments[0]))
        return self.union([pointee, self.under(is_nil, self._given(frame, call, 1))])

    def compute_is_nil(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.boolean(self.compare("==", self._given(frame, call), {None: TRUE}, self.at(frame, call.line)))

    def compute_none(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return {not found: when for found, when in self.compute_any(frame, call, index).items()}

    def compute_ternary(self, frame: Frame, call: ir.Call, index: int) -> Value:
        truth = self.truth(frame, call.arguments[0], call.line)
        return self.union(self.under(w, self._given(frame, call, i)) for i, w in enumerate(truth, 1) if w is not FALSE)

    def compute_coalesce(self, frame: Frame, call: ir.Call, index: int) -> Value:
        """The first argument that is set."""
        at, values, earlier_unset = self.at(frame, call.line), [], TRUE
        for value in map(partial(self.value, frame), call.arguments[:-1]):
            values.append(
                self.under(earlier_unset, self.map(value, lambda it: self.under(self.is_set(it, at)[0], {it: TRUE})))
            )
            earlier_unset = self.both(earlier_unset, self.test(value, lambda it: self.is_set(it, at))[1])
        return (
            ANYTHING if call.spread else self.union([*values, self.under(earlier_unset, self._given(frame, call, -1))])
        )

    def compute_format_bool(self, frame: Frame, call: ir.Call, index: int) -> Value:
        truth = self.boolean(self.truth(frame, call.arguments[0], call.line))
        return {str(each).lower(): when for each, when in truth.items()}

    def compute_not_zero(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.boolean(self.truth(frame, call.arguments[0], call.line))

    def compute_is_zero(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.boolean(self.truth(frame, call.arguments[0], call.line)[::-1])

    def compute_map(self, frame: Frame, call: ir.Call, index: int) -> Value:
        mapped = [Item(i.when, partial(results, 0), None, i.certain) for i, results in self._applied(frame, call)]
        return self._collected(frame, call, mapped)

    def compute_filter_map(self, frame: Frame, call: ir.Call, index: int) -> Value:
        applied = self._applied(frame, call)
        kept = [Item(self._passes(frame, call, i, results(1)), partial(results, 0)) for i, results in applied]
        return self._collected(frame, call, kept)

    def compute_flat_map(self, frame: Frame, call: ir.Call, index: int) -> Value:
        inner = [self.under(item.when, results(0)) for item, results in self._applied(frame, call)]
        items = self.items(self.union(inner), self.at(frame, call.line))
        return self._collected(frame, call, [Item(item.when, item.value) for item in items])

    def compute_filter(self, frame: Frame, call: ir.Call, index: int) -> Value:
        applied = self._applied(frame, call)
        return self._collected(
            frame, call, [Item(self._passes(frame, call, i, results(0)), i.value) for i, results in applied]
        )

    def compute_find(self, frame: Frame, call: ir.Call, index: int) -> Value:
        found = [Item(self._passes(frame, call, i, results(0)), i.value) for i, results in self._applied(frame, call)]
        if index:
            return self.boolean((self.logic.any(item.when for item in found), TRUE))
        return self.union([self.elements(found), {ZERO: TRUE}])

    def compute_any(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.compute_find(frame, call, 1)

    def compute_subset(self, frame: Frame, call: ir.Call, index: int) -> Value:
        items = self._given_items(frame, call)
        return self._collected(frame, call, [Item(item.when, item.value, item.key) for item in items])

    def compute_as_many(self, frame: Frame, call: ir.Call, index: int) -> Value:
        """Empty in, empty out."""
        return self._collected(frame, call, [Item(item.when, anything) for item in self._given_items(frame, call)])

    def compute_keys(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self._collected(
            frame, call, [Item(i.when, i.key or anything, None, i.certain) for i in self._maps(frame, call)]
        )

    def compute_values(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self._collected(frame, call, [Item(i.when, i.value, None, i.certain) for i in self._maps(frame, call)])

    def compute_merge(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self._collected(frame, call, self._maps(frame, call))

    def _maps(self, frame: Frame, call: ir.Call) -> list[Item]:
        """The entries of all the maps that a variadic function is given."""
        at = self.at(frame, call.line)
        if not call.spread:
            return [item for term in call.arguments for item in self.items(self.value(frame, term), at)]
        return [
            Item(self.both(outer.when, item.when), item.value, item.key, outer.certain and item.certain)
            for outer in self._given_items(frame, call)
            for item in self.items(outer.value(), at)
        ]

    def compute_contains(self, frame: Frame, call: ir.Call, index: int) -> Value:
        is_method = len(call.arguments) == 1 and type(call.callee) is ir.Select
        whole = self.value(frame, call.callee.base) if is_method else self._given(frame, call)  # type: ignore[attr-defined]
        wanted = self._given(frame, call, 0 if is_method else 1)
        at = self.at(frame, call.line)

        def contains(each: Hashable) -> Truth:
            if type(each) is str:
                part = constant(wanted)
                return (YES if part in each else NO) if type(part) is str else MAYBE
            if type(each) is not Collection and not (type(each) is Input and each.type.kind == "slice"):
                return NO if each is None else MAYBE
            holds, fails = FALSE, TRUE
            for item in self.items({each: TRUE}, at):
                equal, differs = self.compare("==", wanted, item.value(), at)
                holds = self.either(holds, self.both(item.when, equal))
                fails = self.both(fails, differs) if item.certain and item.when is TRUE else fails
            return holds, fails

        return self.boolean(self.test(whole, contains))

    def compute_split(self, frame: Frame, call: ir.Call, index: int) -> Value:
        separator = constant(self._given(frame, call, 1))

        def split(each: Hashable) -> Value:
            if type(each) is Input and type(separator) is str and separator and not each.subject.part:
                return {Pieces(each, separator): TRUE}
            if (type(each) is str or each is ZERO) and type(separator) is str and separator:
                parts: list[Value] = [{part: TRUE} for part in (each if type(each) is str else "").split(separator)]
                return {Collection([Item(TRUE, part.copy, certain=True) for part in parts]): TRUE}
            return ANYTHING

        return self.map(self._given(frame, call), split)

    def compute_lower(self, frame: Frame, call: ir.Call, index: int) -> Value:
        return self.map(self._given(frame, call), lambda each: {each.lower(): TRUE} if type(each) is str else ANYTHING)

    def compute_parse(self, frame: Frame, call: ir.Call, index: int) -> Value:
        if index:
            return ANYTHING
        return self.map(
            self._given(frame, call), lambda each: {Parsed(each): TRUE} if type(each) is Input else ANYTHING
        )

    def compute_format(self, frame: Frame, call: ir.Call, index: int) -> Value:
        template = constant(self._given(frame, call))
        if type(template) is not str or call.spread or "[" in "".join(_VERB.findall(template)) or "*" in template:
            return ANYTHING
        arguments = iter(call.arguments[1:])
        pieces: list[str | Subject | None] = []
        for position, part in enumerate(_VERB.split(template)):
            if position % 2 == 0 or part == "%%":
                pieces += pieces_of(part.replace("%%", "%"))
                continue
            term = next(arguments, ir.UNTRACKED)
            value = self.value(frame, term) if part in ("%s", "%v") and self.sees_sdk_data else ANYTHING
            pieces += pieces_of(next(iter(value))) if len(value) == 1 else (None,)
        return {text_of(pieces): TRUE}
