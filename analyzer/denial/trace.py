"""Follow a denial from a site up every path to the roots, and name the worst that it can do in each.

Each function on the way is evaluated with the call below bound to what the denial makes it return. Equal denials
share the rest of the way, and a call sees only so many different ones, so this ends.

Not seen: `recover`, and what unseen code does with an error that a callback returns to it. That is `unknown`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection as Names
from collections.abc import Hashable
from typing import NamedTuple

from analyzer.aws.operations import denial_code
from analyzer.denial.evaluator import DENIED, GRANTED, DenialEvaluator, Hollow, after_denial
from analyzer.denial.readiness import Readiness
from analyzer.denial.step import Signal, Step, Stepper
from analyzer.gates.logic import TRUE
from analyzer.gates.values import ANYTHING, UNKNOWN, Collection, Item, Object, Value
from analyzer.golang import ir
from analyzer.graph.model import Edge, Instance, Invocation, Root, Site
from analyzer.manifest.location import Location
from analyzer.manifest.model import EFFECTS, Denial, Effect

_MAX_SIGNALS = 24


class Verdict(NamedTuple):
    effect: Effect
    at: Location
    log: Location | None = None
    wording: Location | None = None
    condition: str | None = None
    kind: str | None = None
    skipped: tuple[Invocation, ...] = ()

    def denial(self) -> Denial:
        return Denial(
            self.effect, self.at, self.log or self.wording, self.condition, self.kind, logged=self.log is not None
        )


Roots = dict[Root | None, None]
Verdicts = dict[Root | None, Verdict]


def worst(first: Verdict | None, second: Verdict) -> Verdict:
    if first is None or EFFECTS.index(second.effect) < EFFECTS.index(first.effect):
        return second
    if first.effect != second.effect:
        return first
    return first._replace(skipped=tuple(dict.fromkeys(first.skipped + second.skipped)))


class Denials:
    def __init__(self, evaluator: DenialEvaluator, readiness: Readiness, taken: Names[Edge]) -> None:
        self._evaluator, self._stepper = evaluator, Stepper(evaluator, readiness)
        self._taken = taken
        self._main = evaluator.flow.entries[0]
        self._known: dict[Hashable, Verdicts] = {}
        self._signals: Counter[Invocation] = Counter()
        self._roots = _roots_by_instance(evaluator.flow.entries, taken)

    def of(self, site: Site) -> Verdicts:
        code = self._evaluator.code = denial_code(site.operation.service.package)
        failed = Hollow() if site.operation.service.version == 1 else None
        results: tuple[Value, ...] = {failed: DENIED, UNKNOWN: GRANTED}, self._evaluator.error()
        senders = [] if site.is_credential else site.senders if site.deferred else [site.origin]
        verdicts: Verdicts = {}
        for sender in senders:
            name = (
                sender.effect.callee.name
                if type(sender.effect) is ir.Call and type(sender.effect.callee) is ir.Select
                else ""
            )
            if name in ("HasMorePages", "SetContext", "ApplyOptions"):
                continue
            returns_only_error = name in ("Wait", "Send") or name.startswith("WaitUntil") or "Pages" in name
            _merge(verdicts, self._rise(sender, Signal(code, results[returns_only_error:], {})))
        for root in self._roots_above(site.origin.instance):
            verdicts.setdefault(root, Verdict("unknown", site.origin.location))
        return verdicts

    def _rise(self, origin: Invocation, signal: Signal) -> Verdicts:
        key = origin, signal.code, tuple(map(_frozen, signal.results)), frozenset(signal.taints), signal[3:]
        if key not in self._known:
            self._signals[origin] += 1
            self._known[key] = {}
            if self._signals[origin] > _MAX_SIGNALS:
                self._known[key] = dict.fromkeys(
                    self._roots_above(origin.instance), Verdict("unknown", origin.location)
                )
            else:
                step = self._stepper.step(origin, signal)
                above = self._above(origin.instance, step)
                self._known[key] = {root: _with_step(verdict, step) for root, verdict in above.items()}
        return self._known[key]

    def _above(self, instance: Instance, step: Step) -> Verdicts:
        signal = step.signal
        is_changed = bool(signal.taints) or any(map(self._evaluator.depends, signal.results))
        resting = Verdict("unknown" if signal.unread else "tolerated", step.log or step.at)
        if instance is self._main and step.returns_early:
            resting = Verdict("crash", step.at)
        edges = self._callers(instance)
        verdicts: Verdicts = {} if edges and instance not in self._evaluator.flow.entries else {None: resting}
        for edge in edges:
            if edge.root and edge.root.kind != "loop":
                _merge(verdicts, {edge.root: self._at_root(edge, step) or resting})
                continue
            goes_on = is_changed or (
                step.returns_early and edge.library and edge.library.behaviour.signal == "times-out"
            )
            above = self._through(edge, step) if goes_on else dict.fromkeys(self._roots_above(edge.caller), resting)
            if edge.root:  # A loop in start-up is a root, and tries again unless the error ends the program.
                for outer in [root for root in above if root is None or root.kind == "loop"]:
                    verdict = above[outer]
                    retried = verdict._replace(effect="retries", at=step.at) if step.fails else verdict
                    above = {root: each for root, each in above.items() if root != outer}
                    _merge(above, {edge.root: worst(verdict, retried)})
            _merge(verdicts, above)
        return verdicts

    def _through(self, edge: Edge, step: Step) -> Verdicts:
        """Hand the denial to the caller."""
        signal, call = step.signal, edge.origin.effect
        if edge.library and edge.library.behaviour.signal == "times-out" and step.returns_early:
            return self._rise(edge.origin, signal._replace(results=(self._evaluator.error(),)))
        if edge.library and edge.library.behaviour.carries and not step.fails and signal.results:
            items = [Item(TRUE, value.copy) for value in signal.results if self._evaluator.carries(value)]
            return self._rise(edge.origin, signal._replace(results=({Collection(items): TRUE},) if items else ()))
        if edge.kind == "handoff" or getattr(call, "mode", "plain") != "plain" or (edge.library and not step.fails):
            return self._rise(edge.origin, signal._replace(results=()))
        if not edge.library:
            return self._rise(edge.origin, signal)
        model = edge.library.behaviour
        if model.signal == "collects":
            return self._rise(
                edge.origin, signal._replace(results=(), taints={**signal.taints, edge.caller: {}}, unread=True)
            )
        if model.fatal_errors:
            return dict.fromkeys(self._roots_above(edge.caller), Verdict("crash", step.at))
        above = self._rise(edge.origin, signal._replace(results=(signal.results[-1],) * 3))
        unsure = Verdict("unknown", edge.origin.location)
        return above if model.carries else {root: worst(verdict, unsure) for root, verdict in above.items()}

    def _at_root(self, edge: Edge, step: Step) -> Verdict | None:
        signals = {called.behaviour.signal for each in edge.caller.invocations.values() for called in each.libraries}
        fires_once = "fires-once" in signals and "watches" not in signals
        if step.fails and edge.library and edge.library.behaviour.fatal_errors:
            return Verdict("crash", step.at)
        if step.fails:
            return Verdict("stops" if fires_once and step.signal.is_terminal else "retries", step.at)
        if step.returns_early and _serves_http(edge):
            return Verdict("retries", step.at)
        results = [each for value in step.signal.results[:1] for each, when in value.items() if after_denial(when)]
        requeues = [_asks_for_requeue(each) for each in results if type(each) is Object]
        if fires_once and not all(requeues):
            return Verdict("stops", step.at)
        return Verdict("retries", step.at) if step.returns_early and any(requeues) else None

    def _callers(self, instance: Instance) -> list[Edge]:
        """A helper that only pages through what it is given is on no path to a site."""
        is_walked = instance in self._evaluator.graph.leads_to_aws
        return [edge for edge in instance.callers if edge in self._taken or not is_walked]

    def _roots_above(self, instance: Instance) -> Roots:
        if instance not in self._roots:  # A helper that is on no path to a site.
            self._roots[instance] = {}
            self._roots[instance] = {root: None for edge in instance.callers for root in self._roots_above(edge.caller)}
        return self._roots[instance] or {None: None}


def _roots_by_instance(entries: list[Instance], taken: Names[Edge]) -> dict[Instance, Roots]:
    """As in the walk, a controller or handler starts a root anywhere, and a loop only in start-up."""
    found: dict[Instance, Roots] = {entry: {None: None} for entry in entries}
    queue: list[tuple[Instance, Root | None]] = [(entry, None) for entry in entries]
    for instance, root in queue:
        for edge in (edge for each in instance.invocations.values() for edge in each.edges.values() if edge in taken):
            inner = edge.root if edge.root and (edge.root.kind != "loop" or root is None) else root
            if inner not in found.setdefault(edge.callee, {}):
                found[edge.callee][inner] = None
                queue.append((edge.callee, inner))
    return found


def _asks_for_requeue(result: Object) -> bool:
    entries = result.term.entries if type(result.term) is ir.Composite else []
    return any(type(entry.value) is not ir.Const or entry.value.value for entry in entries)


def _serves_http(edge: Edge | None) -> bool:
    return bool(edge and edge.library and "ServeHTTP" in edge.library.behaviour.methods)


def _with_step(verdict: Verdict, step: Step) -> Verdict:
    """Add what happens in one function to what happens above it."""
    if step.requeued:
        verdict = worst(verdict, Verdict("retries", step.requeued))
    if step.handed_on:
        verdict = worst(verdict, Verdict("unknown", step.handed_on))
    if step.crash:
        verdict = Verdict("crash", step.crash)
    elif step.unready and verdict.effect != "crash":
        at, condition, kind = step.unready
        verdict = verdict._replace(effect="not-ready", at=at, condition=condition, kind=kind)
    skipped = (*step.skipped, *verdict.skipped) if verdict.effect in ("stops", "tolerated") else ()
    return verdict._replace(log=step.log or verdict.log, wording=step.wording or verdict.wording, skipped=skipped)


def _merge(into: Verdicts, other: Verdicts) -> None:
    for root, verdict in other.items():
        into[root] = worst(into.get(root), verdict)


def _frozen(value: Value) -> Hashable:
    return None if value is ANYTHING else frozenset((each, when.terms) for each, when in value.items())
