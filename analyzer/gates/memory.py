"""Read fields, variables and containers.

A place may hold its initial value or that of any assignment, each under the condition of getting there; order is
ignored, which only adds values. An assignment made directly to a new object is evaluated in the frame that made the
object. Any other is evaluated in an open frame, and only in start-up code: elsewhere its value is unknown.

Two writes replace the initial value: binding a setting, and an unconditional assignment in `init`.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from collections.abc import Collection as Names
from functools import partial

from msgspec.structs import replace

from analyzer.gates.evaluator import Evaluator
from analyzer.gates.logic import FALSE, SECOND, TRUE, Formula, Logic
from analyzer.gates.operators import deeper
from analyzer.gates.values import (
    ANYTHING,
    BOXED_NIL,
    FOREIGN,
    UNKNOWN,
    ZERO,
    Code,
    Collection,
    Frame,
    Input,
    Item,
    Object,
    Pointer,
    Value,
    anything,
)
from analyzer.golang import ir
from analyzer.golang.program import Global
from analyzer.golang.types import UNIVERSE, Member, Type
from analyzer.graph import sdk
from analyzer.graph.callgraph import CallGraph
from analyzer.graph.flow import owner_of
from analyzer.graph.heap import initial_terms
from analyzer.graph.model import CONTENT, Func, Instance, Method, Opaque, Place, Ref, Thing, Token, Writer
from analyzer.manifest.gate import Subject

_ZEROS: dict[str, Hashable] = {"bool": False, "string": "", "number": 0, "foreign": UNKNOWN, "array": UNKNOWN}
_STRING_MAP = Type("map")
_STRING_MAP.key = _STRING_MAP.element = UNIVERSE["string"]
_METADATA = {"Labels": "labels", "Annotations": "annotations"}
_MAX_WRITERS = 64


class Memory(Evaluator):
    sees_sdk_data = False
    """Whether literals of the SDK's and controller-runtime's plain types are looked into."""

    def __init__(self, graph: CallGraph, logic: Logic, created_kinds: Names[str]) -> None:
        super().__init__(graph, logic)
        self.created_kinds = created_kinds
        self.kinds: dict[str, str] = {}
        """Each kind of resource that was met, with its Go package's last name."""

    def open(self, instance: Instance) -> Frame:
        raise NotImplementedError

    def running(self, instance: Instance) -> Formula:
        raise NotImplementedError

    def bound(self, writer: Writer) -> Value | None:
        """The setting that this write binds, if it does; empty while that setting's default is being looked for."""
        raise NotImplementedError

    def binds_flag(self, writer: Writer) -> bool:
        invocation = writer.instance.invocations.get(writer.effect)
        models = [called.behaviour.setting for called in invocation.libraries] if invocation else []
        return any(model and model.source != "config-map" for model in models)

    def follows(self, instance: Instance) -> bool:
        """Whether what this instance stores or makes is evaluated for readers elsewhere."""
        return instance in self.graph.startup

    def may_name_resources(self, frame: Frame) -> bool:
        return not frame.is_open

    def outer_frame(self, frame: Frame) -> Frame:
        assert frame.instance.parent
        return frame.parent or self.open(frame.instance.parent)

    def objects(self, frame: Frame, term: ir.Term) -> Value:
        """The term's value, with the objects and functions that flow there in place of the unknown."""
        value = self.value(frame, term)
        if UNKNOWN not in value:
            return value
        tokens = self.flow.tokens(frame.instance, term)
        is_resource = any(type(token) is Thing and token.unknown and token.type.is_resource for token in tokens)
        flowing = self.union(self._from_token(frame, term, token, is_resource) for token in tokens)
        if not flowing:
            return value
        known = {each: when for each, when in value.items() if each is not UNKNOWN}
        return self.union([known, self.under(value[UNKNOWN], {None: TRUE, **flowing})])

    def _from_token(self, frame: Frame, term: ir.Term, token: Token, is_resource: bool) -> Value:
        if type(token) is Thing and token.type.kind == "struct":
            if token.unknown and token.type.is_resource:
                return self._resource(frame, term, token.type)
            if not token.instance and not token.unknown and not token.places:
                return {ZERO: TRUE}
            if is_resource and token.escaped:  # Once sent to the API server, it is one of the cluster's.
                return {}
            if token.instance and self.follows(token.instance):
                made = self.open(token.instance)
                return {Object(token.type, token, token.term, made): self.made_when(made, token.term)}
        elif type(token) is Func:
            if not token.parent:
                return {Code(token.code, None): TRUE}
            made = self.open(token.parent)
            return {Code(token.code, made): self.made_when(made, token.code)}
        elif type(token) is Ref:
            if any(type(each) is Thing and each.type.kind == "struct" for each in self.flow.read(token.place).tokens):
                return {}  # The struct travels beside it.
            return {Pointer(partial(self._anywhere, token.place)): TRUE}
        elif type(token) is Thing and not token.type.methods and not token.unknown:
            return {}
        elif type(token) is Opaque and not token.leaks and token.package:
            return {FOREIGN: TRUE}
        return ANYTHING if isinstance(token, Thing | Opaque | Method) else {}

    def made_when(self, frame: Frame, term: object) -> Formula:
        guard = term.guard if isinstance(term, ir.Composite | ir.Zero | ir.Call | ir.Closure) else ir.TRUE
        return self.both(self.running(frame.instance), self.reached(frame, guard))

    def _resource(self, frame: Frame, term: ir.Term, type_: Type) -> Value:
        if not self.may_name_resources(frame):
            return ANYTHING
        self.kinds[type_.name] = type_.package.rpartition("/")[2]
        is_second = not self.sees_sdk_data and _is_second(frame, term, type_)
        return {Input(Subject(kind=type_.name + SECOND * is_second), type_): TRUE}

    def field(self, frame: Frame, term: ir.Select) -> Value:
        return self.member(self.objects(frame, term.base), term.name)

    def member(self, value: Value, name: str) -> Value:
        return self.map(self.without_pointers(value), partial(self._member, name))

    def _member(self, name: str, each: Hashable) -> Value:
        if each is None or each is BOXED_NIL:
            return {}
        if type(each) is Object and each.type.kind == "foreign":
            return self._foreign_field(each, name)
        if not isinstance(each, Object | Input):
            return {ZERO: TRUE} if each is ZERO else ANYTHING
        members = each.type.pointee.members(name)
        if type(each) is Input and members and not members[0].field and not members[0].method:
            return self._metadata(each, name)
        if len(members) != 1 or not members[0].field:
            return ANYTHING if members else {}
        return self._through(each, members[0], name)

    def _through(self, each: Object | Input, member: Member, name: str) -> Value:
        if member.via:
            return self.member(self._member(member.via[0], each), name)
        return self._own_field(each, name) if type(each) is Object else self._input_field(each, name)  # type: ignore[arg-type]

    def _metadata(self, each: Input, name: str) -> Value:
        if name == "Name" and self.sees_sdk_data and not each.subject.path:
            return {Input(deeper(each.subject, "metadata", "name"), UNIVERSE["string"]): TRUE}
        if each.subject.path or name not in _METADATA or self.is_changed(each, name):
            return ANYTHING
        return {Input(deeper(each.subject, "metadata", _METADATA[name]), _STRING_MAP): TRUE}

    def _input_field(self, each: Input, name: str) -> Value:
        field = each.type.pointee.fields[name]
        key = field.yaml_key(name)
        is_status = key == "status" and not each.subject.path
        decodes_itself = "UnmarshalJSON" in field.type.leaf.methods
        if key is None or is_status or decodes_itself or field.type.pointee.kind in ("foreign", "any"):
            return ANYTHING
        if field.type.changes_itself or self.is_changed(each, name):
            return ANYTHING
        return {Input(deeper(each.subject, key) if key else each.subject, field.type): TRUE}

    def is_changed(self, each: Input, name: str) -> bool:
        """Whether the program alters this field of the user's resources. Its own kinds are what it makes them."""
        if each.subject.kind.removesuffix(SECOND) in self.created_kinds:
            return False
        place = self.flow.stand_in(each.type.pointee, unknown=True).places.get(name)
        containers = list(place.zero.places.values()) if place and type(place.zero) is Thing else []
        writers = [writer for written in [place, *containers] if written for writer in written.writers]
        if any(writer.instance not in self.graph.converting for writer in writers):
            return True
        for invocation, called in self.flow.library_calls if name in _METADATA else ():
            if (
                called.name in (f"Set{name}", f"SetMetaData{name[:-1]}")
                and invocation.instance not in self.graph.converting
            ):
                call = invocation.effect
                assert type(call) is ir.Call and type(call.callee) is ir.Select
                owner = call.callee.base if called.name == f"Set{name}" else call.arguments[0]
                while isinstance(owner, ir.Address) or (type(owner) is ir.Select and owner.name == "ObjectMeta"):
                    owner = owner.base
                if self._may_be(invocation.instance, owner, each.type.pointee):
                    return True
        for writer in self.flow.foreign_stores.get(name, ()):
            if writer.instance in self.graph.converting:
                continue
            assert type(writer.effect) is ir.Store
            field = writer.effect.target
            owner = (field if type(field) is ir.Select else field.base).base  # type: ignore[attr-defined]
            if self._may_be(writer.instance, owner, each.type.pointee):
                return True
        return False

    def _may_be(self, instance: Instance, term: ir.Term, type_: Type) -> bool:
        return any(type(token) is Thing and token.type is type_ for token in self.flow.tokens(instance, term))

    def _own_field(self, each: Object, name: str) -> Value:
        type_, frame = each.type.fields[name].type, each.frame
        assert each.thing
        place = self.flow.place(each.thing, name)

        def initial() -> Value:
            if type(each.term) is ir.Composite and (terms := initial_terms(each.term, each.type, name)):
                return (
                    self.assigned(frame, terms[0], type_) if not type_.changes_itself else self.value(frame, terms[0])
                )
            if type(place.zero) is Thing and type_.kind == "struct":
                return {Object(type_, place.zero, None, frame): TRUE}
            return _zero(type_)

        return self._read(place, initial, frame, each.term)

    def _foreign_field(self, each: Object, name: str) -> Value:
        entries = each.term.entries if type(each.term) is ir.Composite else []
        initial = [self.value(each.frame, entry.value) for entry in entries if entry.name == name] or [{ZERO: TRUE}]
        return self.union(
            [*initial, *(self._written(writer, each.frame, each.term) for writer in self.stores_to(each, name))]
        )

    def stores_to(self, each: Object, name: str) -> list[Writer]:
        """The assignments that change a field of a literal of an unseen type."""
        stores = self.flow.foreign_stores.get(name, ())
        return [writer for writer in stores if _target_origin(writer) == (each.frame.instance, each.term)]

    def variable(self, frame: Frame, variable: Global) -> Value:
        place = self.flow.variable(variable)
        if not place.initial:
            return ANYTHING
        instance, term = place.initial[0]
        if type(term) is ir.Zero and not place.writers and b"//go:embed" in variable.file.syntax.source:
            return ANYTHING
        initial = self.later(self.open(instance), term)
        if variable.syntax.constant:
            return initial()
        if frame.instance not in self.graph.initialising and any(map(_always_runs_first, place.writers)):
            initial = dict
        return self._read(place, initial, None, None)

    def _cell(self, frame: Frame, term: ir.Cell) -> Value:
        place = self.flow.cell(frame.instance, term, term.initial)
        return self._read(place, self.later(frame, term.initial), frame, term)

    def pointee(self, frame: Frame, term: ir.Term) -> Value:
        value = self.objects(frame, term)
        has_pointers = any(type(each) is Pointer for each in value)

        def target(each: Hashable) -> Value:
            if type(each) is Pointer:
                return each.target()
            if type(each) is Input:
                return {Input(each.subject, each.type.pointee): TRUE}
            if type(each) is Object:
                return {replace(each, is_pointer=None): TRUE}
            return {} if each is None or (has_pointers and type(each) is Code) else ANYTHING

        return self.map(value, target)

    def new_variable(self, frame: Frame, call: ir.Call, initial: Callable[[], Value]) -> Value:
        """A pointer to the variable that a call of `new`, or of a helper like it, makes."""
        self.flow.tokens(frame.instance, call)
        place = frame.instance.owned.get(call.callee)
        return {Pointer(partial(self._read, place, initial, frame, call) if type(place) is Place else initial): TRUE}

    def _anywhere(self, place: Place) -> Value:
        """A place that was reached by a pointer of unknown origin."""
        if not all(self.follows(instance) for instance, _ in place.initial):
            return ANYTHING
        initial = [self.later(self.open(instance), term) for instance, term in place.initial]
        zero = _zero(place.type) if place.type and place.type.kind != "struct" else ANYTHING
        return self._read(place, lambda: self.union(each() for each in initial) if initial else zero, None, None)

    def _read(self, place: Place, initial: Callable[[], Value], frame: Frame | None, maker: ir.Term | None) -> Value:
        if len(place.writers) > _MAX_WRITERS:
            return ANYTHING
        settings = {writer: self.bound(writer) for writer in list(place.writers)}
        bound = [value for value in settings.values() if value]
        if place.type and place.type.changes_itself and all(value is None for value in settings.values()):
            return ANYTHING
        written = [
            self._written(writer, frame, maker, place.type) for writer, value in settings.items() if value is None
        ]
        if bound and not self._is_surely_bound(place, frame, maker):
            bound.append(initial())
        return self.union([*(bound or [initial()]), *written, ANYTHING if place.escaped else {}])

    def _is_surely_bound(self, place: Place, frame: Frame | None, maker: ir.Term | None) -> bool:
        """Whether the place is one variable rather than one of several made alike, and is bound unconditionally."""
        tests = [guard.test for guard in ir.passed(getattr(maker, "guard", ir.TRUE))]
        if frame and (len(frame.instance.callers) > 1 or any(type(test) is ir.Iterates for test in tests)):
            return all(writer.instance is frame.instance for writer in place.writers)
        bindings = [writer for writer in place.writers if self.binds_flag(writer)]
        return not bindings or any(
            all(it.validates or type(it.test) is ir.Loop for it in ir.passed(w.effect.guard)) for w in bindings
        )

    def _written(self, writer: Writer, frame: Frame | None, maker: ir.Term | None, type_: Type | None = None) -> Value:
        if not writer.value or not (found := self._writing_frame(writer, frame, maker)):
            return ANYTHING
        writing, when = found
        if when is FALSE:
            return {}
        is_named = type_ and type_.name
        value = self.assigned(writing, writer.value, type_) if type_ and is_named else self.value(writing, writer.value)
        return self.under(when, value)

    def _writing_frame(
        self, writer: Writer, frame: Frame | None, maker: ir.Term | None
    ) -> tuple[Frame, Formula] | None:
        """Where to evaluate a write to what `maker` made in `frame`, and when the write may happen."""
        if frame and type(writer.effect) is ir.Store and (frame.instance, maker) == _target_origin(writer):
            writing, when = self._nested(frame, writer.instance)
            return writing, self.both(when, self.reached(writing, writer.effect.guard))
        if not self.follows(writer.instance):
            return None
        writing = self.open(writer.instance)
        return writing, self.both(self.running(writer.instance), self.reached(writing, writer.effect.guard))

    def _nested(self, frame: Frame, instance: Instance) -> tuple[Frame, Formula]:
        """A frame for any call of a closure that `frame` makes, and when it makes it."""
        if instance is frame.instance or not instance.parent or not instance.closure:
            return frame, TRUE
        outer, when = self._nested(frame, instance.parent)
        if instance not in outer.closures:
            outer.closures[instance] = Frame(instance, None, outer, outer.depth, outer.is_open)
        return outer.closures[instance], self.both(when, self.reached(outer, instance.closure.guard))

    def _composite(self, frame: Frame, term: ir.Composite) -> Value:
        type_ = frame.instance.file.type(term.type).pointee
        if type_.kind not in ("slice", "map"):
            return self.made(frame, term, type_)
        # An unknown element would later be taken for any object in the list, so it is looked up while it stands alone.
        element = (
            self.objects if type_.element.kind in ("interface", "foreign") and not self.sees_sdk_data else self.value
        )
        items = [
            Item(TRUE, partial(element, frame, entry.value), self.later(frame, entry.key) if entry.key else None, True)
            for entry in term.entries
        ]
        if type_.kind == "slice" and any(entry.key for entry in term.entries):
            return ANYTHING
        return self.container(frame, term, type_, items)

    def _zero(self, frame: Frame, term: ir.Zero) -> Value:
        type_ = frame.instance.file.type(term.type)
        return self.made(frame, term, type_) if type_.kind in ("struct", "foreign") else _zero(type_)

    def made(self, frame: Frame, term: ir.Term, type_: Type) -> Value:
        if type_.kind == "foreign":
            is_data = sdk.is_sdk(type_.package) or type_.name == "Result"
            return {Object(type_, None, term, frame): TRUE} if self.sees_sdk_data and is_data else ANYTHING
        thing = self.flow.allocate(frame.instance, term, type_) if type_.kind == "struct" else None
        if type(thing) is not Thing:
            return ANYTHING
        if thing.unknown:
            resource = self._resource(frame, term, type_)
            return {**resource, ZERO: TRUE} if _is_made_up(frame.instance, term) else resource
        return {Object(type_, thing, term, frame, type(term) is ir.Call): TRUE}

    def container(self, frame: Frame, term: ir.Term, type_: Type, items: list[Item]) -> Value:
        """A new slice or map: these items, and whatever is stored in it."""
        thing = self.flow.allocate(frame.instance, term, type_)
        if type(thing) is not Thing or type_.changes_itself:
            return ANYTHING
        return self.with_writes(frame, term, thing, items, type_.kind == "map")

    def with_writes(self, frame: Frame, maker: ir.Term, thing: Thing, items: list[Item], is_map: bool) -> Value:
        place = thing.places.get(CONTENT)
        if place and (place.escaped or len(place.writers) > _MAX_WRITERS):
            return ANYTHING
        for writer in list(place.writers) if place else ():
            if writer.value is None or not is_map:  # It removes or replaces an item.
                items = [Item(item.when, item.value, item.key, False) for item in items]
            if writer.value is None and not is_map:
                items = [*items, Item(self.logic.any(item.when for item in items), anything)]
            elif writer.value is not None:
                items = [*items, *self._stored_items(writer, frame, maker, is_map, items)]
        return {Collection(items): TRUE}

    def _stored_items(
        self, writer: Writer, frame: Frame, maker: ir.Term | None, is_map: bool, items: list[Item]
    ) -> Iterable[Item]:
        store = writer.effect
        if type(store) is not ir.Store or type(store.target) is not ir.Index or not writer.value:
            return [Item(TRUE, anything, anything if is_map else None)]
        if not is_map:  # An assignment to an element makes a slice no longer.
            return [Item(self.logic.any(item.when for item in items), partial(self._written, writer, frame, maker))]
        found = self._writing_frame(writer, frame, maker)
        if found is None:
            return [Item(TRUE, anything, anything)]
        writing, when = found
        certain = writing is frame and store.guard is getattr(maker, "guard", None) and self.sees_sdk_data
        item = Item(when, self.later(writing, writer.value), self.later(writing, store.target.key), certain)
        return [item] if when is not FALSE else []


def _zero(type_: Type) -> Value:
    if type_.changes_itself or (type_.kind == "any" and not type_.name):
        return ANYTHING  # A type parameter's zero may be anything.
    return {_ZEROS.get(type_.kind): TRUE}


def _target_origin(writer: Writer) -> tuple[Instance, ir.Term]:
    """The term that made the object or variable into which a store plainly goes."""
    assert type(writer.effect) is ir.Store
    instance, term = writer.instance, writer.effect.target
    if not isinstance(term, ir.Select | ir.Index | ir.Deref):
        return owner_of(instance, term)
    is_pointer, term = type(term) is ir.Deref, term.base
    while True:
        instance, term = owner_of(instance, term)
        if type(term) is ir.Address and is_pointer:
            return owner_of(instance, term.base)
        if isinstance(term, ir.Address | ir.Assert):
            term = term.base
        elif type(term) is ir.Cell and not _is_reassigned(instance, term):
            term = term.initial
        else:
            return instance, term


def _is_second(frame: Frame, term: ir.Term, type_: Type) -> bool:
    """Whether code that was given a resource gets another of its kind."""
    owner, term = owner_of(frame.instance, term)
    given = [(each, parameter) for each in frame.instance.lineage for parameter in each.resources_given.get(type_, ())]
    subject = owner, term.initial if type(term) is ir.Cell else term
    return subject != given[-1] if given else type_ in frame.held and type(subject[1]) is not ir.Parameter


def _is_made_up(instance: Instance, literal: ir.Term) -> bool:
    """Whether the program fills in the spec of an empty resource, which then need not come from the cluster."""
    for store in instance.body.stores:
        term, names = store.target, []
        while isinstance(term, ir.Select | ir.Address | ir.Cell):
            names += [term.name] if type(term) is ir.Select else []
            term = term.initial if type(term) is ir.Cell else term.base  # type: ignore[union-attr]
        if term is literal and "Spec" in names:
            return True
    return False


def _is_reassigned(instance: Instance, cell: ir.Cell) -> bool:
    place = instance.owned.get(cell)
    return type(place) is Place and bool(place.writers)


def _always_runs_first(writer: Writer) -> bool:
    is_plain = type(writer.effect) is ir.Store and isinstance(writer.effect.target, ir.Name | ir.Select)
    return is_plain and writer.instance.name.endswith(".init") and writer.effect.guard is ir.TRUE
