"""Find the program's settings, and stand each in for the variable or field that it is parsed into."""

from __future__ import annotations

import math
import re
from collections.abc import Collection as Names
from collections.abc import Hashable

from msgspec.structs import replace

from analyzer.gates.helpers import Helpers
from analyzer.gates.logic import TRUE, Logic
from analyzer.gates.values import (
    ANYTHING,
    CONSTANTS,
    UNKNOWN,
    ZERO,
    Collection,
    Entries,
    Frame,
    Input,
    Parsed,
    Value,
    constant,
)
from analyzer.golang import ir
from analyzer.golang.types import DURATION_TYPE, UNIVERSE, Type
from analyzer.graph.callgraph import CallGraph
from analyzer.graph.library import SettingModel
from analyzer.graph.model import Instance, Invocation, LibraryCall, Ref, Writer
from analyzer.manifest import go_values
from analyzer.manifest.gate import Scalar, Subject
from analyzer.manifest.model import Setting, SettingType

_LIST = Type("slice")
_LIST.element = UNIVERSE["string"]
_GO_TYPES: dict[SettingType, Type] = {
    "bool": UNIVERSE["bool"], "string": UNIVERSE["string"], "int": UNIVERSE["int"], "float": UNIVERSE["float64"],
    "duration": DURATION_TYPE, "list": _LIST,
}  # fmt: skip
_BY_NAME: dict[str, SettingType] = {
    r"Slice|Array|.To[A-Z]|Strings|Enums|^Var": "list", "Bool": "bool", "Duration": "duration", "Float": "float",
    "[Ii]nt": "int", "": "string",
}  # fmt: skip
_ZEROS: dict[SettingType, Scalar] = {"bool": False, "string": "", "int": 0, "float": 0, "duration": 0, "list": ""}


class SettingsEvaluator(Helpers):
    """The evaluator that gates are computed with."""

    def __init__(self, graph: CallGraph, logic: Logic, created_kinds: Names[str]) -> None:
        super().__init__(graph, logic, created_kinds)
        self.settings: dict[str, Setting] = {}
        self.all_flags_named = True
        self._bound: dict[tuple[Instance, ir.Term], Value] = {}
        self._declarations = {
            (invocation.instance, invocation.effect): (invocation, called)
            for invocation, called in self.flow.library_calls
            if called.behaviour.setting
        }
        self._map_types: dict[str, Type] = {}
        self._overwritten: set[tuple[str, str | None]] = set()
        """The flags and variables that the program sets for itself. None stands for any."""
        parsing = [invocation for invocation, called in self.flow.library_calls if called.behaviour.signal == "parses"]
        self._unparsed = graph.before(parsing) if parsing else {}
        self._is_parsed = bool(parsing)
        if "Parse" in self.flow.given_flags or any(map(_parses_literal, parsing)):
            self._overwritten.add(("flag", None))
        for invocation, called in self.flow.library_calls:
            if called.behaviour.signal in ("sets-flag", "sets-env"):
                self._note_overwrite(invocation, called)
        for (instance, call), (_, called) in self._declarations.items():
            assert type(call) is ir.Call and called.behaviour.setting
            if called.behaviour.setting.source in ("env", "lookup"):
                self.value(self.open(instance), call)
            else:
                self.bound(Writer(instance, call, None))
        for instance, _ in list(self._bound):
            for store in instance.body.stores:
                self.bound(Writer(instance, store, store.value))

    def bound(self, writer: Writer) -> Value | None:
        key = writer.instance, writer.effect
        if key not in self._bound:
            if key in self._declarations:
                self._bound[key] = {}
                self._bound[key] = self._declare(*self._declarations[key])
            elif type(writer.effect) is ir.Store and _copies_entry(writer.effect):
                return self._bind_entry(writer.instance, writer.effect)
        return self._bound.get(key)

    def library_result(self, frame: Frame, call: ir.Call, called: LibraryCall, index: int) -> Value:
        model = called.behaviour.setting
        if model is None:
            return super().library_result(frame, call, called, index)
        if model.source not in ("env", "lookup"):
            return self.new_variable(frame, call, lambda: ANYTHING) if model.target is None else ANYTHING
        name = constant(self.value(frame, call.argument(0) or ir.UNTRACKED))
        if type(name) is not str or (model.source == "lookup" and (index or not self._is_flag(name))):
            return ANYTHING
        if model.source == "env":
            self.settings.setdefault(name, Setting("string", "", frame.instance.file.location(call.line), env=name))
        if index:
            return self.boolean(self.atom(Subject(name), "present", frame.instance.file.location(call.line)))
        return self._input(name)

    def entry(self, frame: Frame, term: ir.Index, entries: Entries, key: str) -> Value:
        name = f"{entries.setting}.{key}"
        at = frame.instance.file.location(term.line)
        self.settings.setdefault(name, Setting("bool", False, at, entry_of=(entries.setting, key)))
        return self._input(name)

    def _is_flag(self, name: str) -> bool:
        for instance, call in self._declarations if name not in self.settings else ():
            model = self._declarations[instance, call][1].behaviour.setting
            if model and model.source == "flag" and type(call) is ir.Call:
                self.bound(Writer(instance, call, None))
        return name in self.settings

    def _input(self, name: str) -> Value:
        setting = self.settings[name]
        if self._is_overwritten("flag", setting.flag) or self._is_overwritten("env", setting.env):
            return ANYTHING
        return {Input(Subject(name), self._map_types.get(name, _GO_TYPES[setting.type])): TRUE}

    def _is_overwritten(self, source: str, name: str | None) -> bool:
        return bool(name and self._overwritten & {(source, None), (source, name)})

    def _select(self, frame: Frame, term: ir.Select) -> Value:
        return self._as_read_at(frame, term.line, super()._select(frame, term))

    def _deref(self, frame: Frame, term: ir.Deref) -> Value:
        return self._as_read_at(frame, term.line, super()._deref(frame, term))

    def _name(self, frame: Frame, term: ir.Term) -> Value:
        return self._as_read_at(frame, math.inf, super()._name(frame, term))

    def _as_read_at(self, frame: Frame, line: float, value: Value) -> Value:
        """Until flags are parsed, their variables hold the defaults."""
        instance = frame.instance
        limit = self._unparsed.get(instance, 0 if instance.function or instance.parent else math.inf)
        if line < limit or limit == math.inf or not self._is_parsed:
            return self.map(value, self._or_default)
        return value

    def _or_default(self, each: Hashable) -> Value:
        setting = self.settings.get(each.subject.setting) if type(each) is Input else None
        if setting is None or not setting.flag:
            return {each: TRUE}
        is_plain = setting.default is not None and not setting.env and setting.type != "list"
        return {each: TRUE, setting.default if is_plain else UNKNOWN: TRUE}

    def addressed(self, frame: Frame, term: ir.Term) -> Value:
        if frame.instance in self._unparsed and type(term) is ir.Select and not frame.instance.file.meaning(term):
            return self.field(frame, term)
        return super().addressed(frame, term)

    def _fresh(self, instance: Instance) -> Frame:
        """An open frame whose results are not kept, since they are computed with a binding left out."""
        return replace(self.open(instance), used={}, values={}, guards={}, callees={}, receivers={}, closures={})

    def _declare(self, invocation: Invocation, called: LibraryCall) -> Value:
        call, model = invocation.effect, called.behaviour.setting
        assert type(call) is ir.Call and model
        frame = self._fresh(invocation.instance)
        if model.source == "entries":
            return self._list_of_entries(frame, call)
        terms = _chained(call, invocation.instance.body) if model.source == "chain" else _positional(call, model)
        name, short, env = (self._text(frame, terms.get(part)) for part in ("name", "short", "env"))
        if name is None:
            self.all_flags_named = False
            return ANYTHING
        type_ = next(type_ for pattern, type_ in _BY_NAME.items() if re.search(pattern, called.name))
        if called.behaviour.replaces_source and model.source == "config-map":
            type_ = self._type_of_target(invocation, call, name)
        if "default" in terms:
            value = self.value(frame, terms["default"])
        else:
            is_kept = model.source != "chain" and model.target is not None
            value = self.pointee(frame, call.arguments[model.target or 0]) if is_kept else {ZERO: TRUE}
        default, variable = self._default(value, type_, as_text=model.source == "chain")
        setting = Setting(type_, default, invocation.location, name, short, env or variable)
        if model.source == "config-map":
            setting = Setting(type_, default, invocation.location, config_map_key=name)
        earlier = self.settings.setdefault(name, setting)
        if earlier.default != default:  # Two commands give one flag different defaults.
            self.settings[name] = replace(earlier, default=None)
        is_understood = earlier.type == type_ and not re.search(
            r".To[A-Z]|(Int|Bool|Float|Duration)\d*Slice", called.name
        )
        return self._input(name) if is_understood else ANYTHING

    def _type_of_target(self, invocation: Invocation, call: ir.Call, name: str) -> SettingType:
        tokens = self.flow.tokens(invocation.instance, call.argument(1) or ir.NIL)
        target = next((token.place.type for token in tokens if type(token) is Ref and token.place.type), _LIST)
        if target.kind == "map":
            self._map_types[name] = target
        return "string" if target.kind == "string" else "bool" if target.kind == "bool" else "list"

    def _text(self, frame: Frame, term: ir.Term | None) -> str | None:
        text = constant(self.value(frame, term)) if term else None
        return text if type(text) is str and text else None

    def _default(self, value: Value, type_: SettingType, as_text: bool = False) -> tuple[Scalar | None, str | None]:
        """The default, and the environment variable that comes before it."""
        fixed: set[Scalar] = set()
        variables = set()
        for each in value:
            source = each.input if type(each) is Parsed else each
            if type(source) is Input and self.settings[source.subject.setting].env == source.subject.setting:
                variables.add(source.subject.setting)
            elif each is None or each is ZERO or (type(each) is Collection and not each.items):
                fixed.add(_ZEROS[type_])
            elif isinstance(each, CONSTANTS) and not (as_text and type_ != "string"):
                fixed.add(each)
            elif type(each) is str and (parsed := go_values.parse(each, type_)) is not None:
                fixed.add(parsed)
            else:
                return None, None
        if len(fixed) > 1 or len(variables) > 1:
            return None, None
        return next(iter(fixed), _ZEROS[type_]), next(iter(variables), None)

    def _list_of_entries(self, frame: Frame, call: ir.Call) -> Value:
        """For `NewMap(&m).Set(text)`: the setting that the text is."""
        for later in frame.instance.body.calls:
            if type(later.callee) is ir.Select and later.callee.base is call and later.arguments:
                texts = [each for each in self.value(frame, later.arguments[0]) if each != ""]
                if len(texts) == 1 and type(texts[0]) is Input and texts[0].subject.setting:
                    return {Entries(texts[0].subject.setting): TRUE}
        return ANYTHING

    def _bind_entry(self, instance: Instance, store: ir.Store) -> Value | None:
        """`if v, ok := entries[key]; ok { x = v }` binds `x`, whose value until then is the default."""
        frame = self._fresh(instance)
        assert type(store.value) is ir.Index
        self._bound[instance, store] = ANYTHING
        entries, key = list(self.value(frame, store.value.base)), constant(self.value(frame, store.value.key))
        if len(entries) != 1 or type(entries[0]) is not Entries or type(key) is not str:
            del self._bound[instance, store]
            return None
        self._bound[instance, store] = {}
        default, _ = self._default(self.value(frame, store.target), "bool")
        value = self._bound[instance, store] = self.entry(frame, store.value, entries[0], key)
        name = f"{entries[0].setting}.{key}"
        self.settings[name] = replace(self.settings[name], default=default)
        return value

    def _note_overwrite(self, invocation: Invocation, called: LibraryCall) -> None:
        """`Setenv(name, value)`, `Set(name, value)`, or `Lookup(name).Value.Set(value)`."""
        call = invocation.effect
        assert type(call) is ir.Call
        source = "env" if called.behaviour.signal == "sets-env" else "flag"
        named: ir.Term | None = call if source == "flag" or called.package == "os" else None
        if source == "flag" and len(call.arguments) == 1 and type(call.callee) is ir.Select:
            if type(call.callee.base) is not ir.Select:
                return  # A value that the program parses for itself.
            named = call.callee.base.base
        term = named.argument(0) if type(named) is ir.Call else None
        self._overwritten.add((source, self._text(self._fresh(invocation.instance), term)))


def _parses_literal(parsing: Invocation) -> bool:
    call = parsing.effect
    terms = list(call.arguments) if type(call) is ir.Call else []
    terms += [inner for term in terms if type(term) is ir.Call for inner in term.arguments]
    return any(type(term) in (ir.Composite, ir.Const) for term in terms)


def _copies_entry(store: ir.Store) -> bool:
    guard = store.guard
    tested = guard.test.base if type(guard) is ir.Guard and guard.holds and type(guard.test) is ir.Ok else None
    return tested is store.value and type(tested) is ir.Index and type(tested.base) is ir.Cell


def _positional(call: ir.Call, model: SettingModel) -> dict[str, ir.Term]:
    positions = {"name": model.name, "short": model.short, "env": model.env, "default": model.default}
    return {part: term for part, index in positions.items() if index is not None and (term := call.argument(index))}


def _chained(call: ir.Call, body: ir.Body) -> dict[str, ir.Term]:
    """The parts of `app.Flag(name, help).Envar(env).Default(value).Bool()`, in one statement or several."""
    parts = {"Flag": "name", "Envar": "env", "OverrideDefaultFromEnvar": "env", "Default": "default"}
    found: dict[str, ir.Term] = {}
    for link in body.calls:
        part = parts.get(link.callee.name) if type(link.callee) is ir.Select and link.arguments else None
        if part and _clause(link) is _clause(call):
            is_sure = part not in found and link.guard is call.guard and (part == "name" or len(link.arguments) == 1)
            found[part] = link.arguments[0] if is_sure else ir.UNTRACKED
    return found


def _clause(term: ir.Term) -> ir.Term:
    while type(term) is ir.Call and type(term.callee) is ir.Select and term.callee.name != "Flag":
        term = term.callee.base
    return term
