"""Lower a function's statements to guarded effects.

One pass in source order keeps the current guard and each variable's term, and merges both where paths meet. A guard
is a necessary condition, never a sufficient one: what a loop or `goto` may have skipped is left out of it, so an
effect can only seem more reachable than it is.

Not seen: `recover`, and that a deferred call runs late.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct
from tree_sitter import Node

from analyzer.golang import ir
from analyzer.golang.builder import Discoveries, State, Variable
from analyzer.golang.expressions import Expressions
from analyzer.golang.syntax import Reader, captures, children, line_of
from analyzer.golang.type_syntax import ANY, TypeName, TypeSyntax, Wrapped


def lower_function(reader: Reader, node: Node) -> ir.Body:
    types = reader.type_parameters(node)
    if arguments := re.search(r"\[(.*)\]", reader.text(node.child_by_field_name("receiver"))):
        types |= dict.fromkeys(re.findall(r"\w+", arguments[1]), ANY)
    return _until_settled(lambda known: _function(reader, node, types, known, None))


def lower_initialiser(reader: Reader, written: Node | None, values: list[Node], count: int, iota: int) -> ir.Body:
    """A package-level `var` or `const` line, as a function that returns its values."""

    def attempt(known: Discoveries) -> ir.Body:
        line = line_of(values[0]) if values else line_of(written) if written else 1
        body = ir.Body(line, [], [reader.type(written, {})] * count, False, [])
        builder = Statements(reader, body, {}, known, None)
        builder.iota = iota
        terms = builder.initial_values(written, values, count, line)
        body.returns.append(ir.Return(terms, ir.TRUE, line, builder.next_order()))
        return body

    return _until_settled(attempt)


def _until_settled(attempt: Callable[[Discoveries], ir.Body]) -> ir.Body:
    known = Discoveries()
    while True:
        before = known.count()
        body = attempt(known)
        if known.count() == before:
            return body


def _function(
    reader: Reader, node: Node, types: dict[str, TypeSyntax], known: Discoveries, parent: Statements | None
) -> ir.Body:
    def listed(name: str) -> Iterator[tuple[Node | None, TypeSyntax, bool]]:
        group = node.child_by_field_name(name)
        if group and group.type != "parameter_list":
            yield None, reader.type(group, types), False
            return
        for each in children(group):
            variadic = each.type == "variadic_parameter_declaration"
            type_ = reader.type(each.child_by_field_name("type"), types)
            names: list[Node | None] = [n for n in each.children_by_field_name("name") if n.is_named]
            for identifier in names or [None]:
                yield identifier, Wrapped("slice", type_) if variadic else type_, variadic

    parameters, results = [*listed("receiver"), *listed("parameters")], [*listed("result")]
    body = ir.Body(
        line_of(node),
        [type_ for _, type_, _ in parameters],
        [type_ for _, type_, _ in results],
        bool(parameters) and parameters[-1][2],
        [ir.Parameter(index) for index in range(len(parameters))],
    )
    builder = Statements(reader, body, types, known, parent)
    for (name, _, _), parameter in zip(parameters, body.parameters, strict=True):
        if name:
            builder.declare(name, parameter)
    for name, type_, _ in results:
        if name:
            builder.declare(name, ir.Zero(type_, ir.TRUE, body.line))
            builder.named_results.append(builder.names[reader.text(name)])
    builder.scope_start = node.start_byte
    if block := node.child_by_field_name("body"):
        builder.sequence(block)
        if not results and builder.guard is not ir.FALSE:
            body.returns.append(ir.Return([], builder.guard, block.end_point[0] + 1, builder.next_order()))
    else:
        body.returns.append(ir.Return([ir.UNTRACKED] * len(results), ir.TRUE, body.line, 1))
    return body


class _Target(Struct, eq=False):
    """A statement that `break` or `continue` can name."""

    label: str | None
    is_loop: bool
    breaks: list[State] = []
    continues: list[State] = []


class Statements(Expressions):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.named_results: list[Variable] = []
        self.targets: list[_Target] = []
        self.label: str | None = None
        self.scope_start = 0

    def closure(self, node: Node) -> ir.Body:
        return _function(self.reader, node, self.types, self.known, self)

    def salvage(self, node: Node) -> None:
        for child in node.named_children:
            self.statement(child)

    def statement(self, node: Node | None) -> None:
        if node is not None:
            _BY_KIND.get(node.type, Expressions.expression)(self, node)

    def sequence(self, node: Node) -> None:
        """The statements of a block or a case."""
        for child in node.named_children:
            if child.type in ("statement_list", "ERROR"):
                for statement in children(child):
                    self.statement(statement)

    def initial_values(self, written: Node | None, values: list[Node], count: int, line: int) -> list[ir.Term]:
        if not values:
            return [ir.Zero(self.type(written), self.guard, line) for _ in range(count)]
        return self.several(values, count)

    @contextmanager
    def _scope(self, node: Node) -> Iterator[None]:
        saved = self.names, self.types, self.scope_start
        self.names, self.scope_start = dict(self.names), node.start_byte
        yield
        self.names, self.types, self.scope_start = saved
        while self.values and next(reversed(self.values)).position >= node.start_byte:  # Or every later join meets it.
            self.values.popitem()

    @contextmanager
    def _target(self, is_loop: bool) -> Iterator[_Target]:
        self.targets.append(target := _Target(self.label, is_loop))
        self.label = None
        yield target
        self.targets.pop()

    def _block(self, node: Node | None) -> None:
        if node:
            with self._scope(node):
                self.sequence(node)

    def _expression_statement(self, node: Node) -> None:
        call = self._inner(node)
        if isinstance(call, ir.Call) and isinstance(call.callee, ir.Name) and call.callee.name == "panic":
            self.guard = ir.FALSE

    def _later_call(self, node: Node) -> None:
        if isinstance(call := self._inner(node), ir.Call):
            call.mode = "go" if node.type == "go_statement" else "defer"

    def _bind(self, targets: list[Node], values: list[ir.Term], declaring: bool) -> None:
        for target, value in zip(targets, values, strict=False):
            name = self.reader.text(target)
            variable = self.names.get(name)
            if name == "_":
                continue
            if declaring and not (variable and variable.owner is self and variable.position >= self.scope_start):
                self.declare(target, value)
            elif variable:
                self.assign(variable, value, line_of(target))
            else:
                self.store(self.expression(target), value, line_of(target))

    def _assignment(self, node: Node) -> None:
        targets = children(node.child_by_field_name("left"))
        values = self.several(children(node.child_by_field_name("right")), len(targets))
        operator = self.reader.text(node.child_by_field_name("operator"))
        if len(operator) > 1 and targets:
            values = [ir.Binary(operator[:-1], self.expression(targets[0]), values[0], line_of(node))]
        self._bind(targets, values, node.type == "short_var_declaration")

    def _step(self, node: Node) -> None:
        self._bind(children(node), [ir.UNTRACKED], False)

    def _declaration(self, node: Node) -> None:
        for position, (names, written, values) in enumerate(self.reader.specs(node)):
            self.iota = position
            terms = self.initial_values(written, values, len(names), line_of(node))
            for name, term in zip(names, terms, strict=False):
                self.declare(name, ir.Assert(term, self.type(written), "declared") if written and values else term)
        self.iota = None

    def _type_declaration(self, node: Node) -> None:
        self.types = dict(self.types)
        self.reader.declared_types(node, self.types)

    def _send(self, node: Node) -> None:
        channel, value = self.part(node, "channel"), self.part(node, "value")
        self.body.sends.append(ir.Send(channel, value, self.guard, line_of(node), self.next_order()))

    def _return(self, node: Node) -> None:
        nodes = [value for values in children(node) for value in children(values)]
        values = self.several(nodes, len(self.body.result_types)) if nodes else []
        for index, variable in enumerate(self.named_results):
            if not nodes:
                values.append(self.read(variable))
            elif variable.cell or (variable.captured and self._defers_code()):
                self.assign(variable, values[index], line_of(node))
                values[index] = self.read(variable)
        is_told = isinstance(self.guard, ir.Guard) and isinstance(self.guard.test, ir.Received)
        if self.loop and not is_told and (not values or type(values[-1]) is ir.Const):
            self.loop.gives_up = True
        self.jumps += 1
        values += [ir.UNTRACKED] * (len(self.body.result_types) - len(values))  # Only in code that would not compile.
        self.body.returns.append(ir.Return(values, self.guard, line_of(node), self.next_order()))
        self.guard = ir.FALSE

    def _defers_code(self) -> bool:
        """Whether a closure may still see the results after a return."""
        deferred = (call for call in self.body.calls if call.mode == "defer")
        return any(call.arguments or type(call.callee) is not ir.Select for call in deferred)

    def _jump(self, node: Node) -> None:
        label = self.reader.text(node.named_child(0)) if node.named_child_count else None
        self.jumps += 1
        if node.type == "goto_statement":
            self.known.goto_labels.add(label or "")
        else:
            leaving = node.type == "break_statement"
            for target in reversed(self.targets):
                if target.label == label if label else leaving or target.is_loop:
                    (target.breaks if leaving else target.continues).append(self.state())
                    break
        self.guard = ir.FALSE

    def _labelled(self, node: Node) -> None:
        label, *statements = children(node)
        self.label = self.reader.text(label)
        if self.label in self.known.goto_labels:
            self.guard = ir.TRUE
        for statement in statements:
            self.statement(statement)
        self.label = None

    def _if(self, node: Node) -> None:
        self.label = None
        with self._scope(node):
            self.statement(node.child_by_field_name("initializer"))
            condition = node.child_by_field_name("condition")
            test, line = self.expression(condition), line_of(condition or node)
            before, jumps, order = self.state(), self.jumps, self.order
            self.require(test, True, line)
            self._block(node.child_by_field_name("consequence"))
            taken = self.guard, self.values
            if (taken[0] is ir.FALSE or self._has_just_exited(line)) and (call := _call_checked_by(test)):
                call.checked = call.guard is before[0] and call.order == order
            self.guard, self.values = before[0], before[1]
            self.require(test, False, line)
            if taken[0] is ir.FALSE and type(self.guard) is ir.Guard and self._has_just_failed(line):
                self.guard.validates = True
            self.statement(node.child_by_field_name("alternative"))
            self._rejoin([taken, (self.guard, self.values)], before[0], jumps)

    def _rejoin(self, states: list[State], before: ir.Term, jumps: int) -> None:
        """Where no branch has left, what follows does not depend on the tests. Ending the program is no gate."""
        self.join(states)
        if self.jumps == jumps and self.guard is not ir.FALSE:
            self.guard = before

    def _has_just_exited(self, since: int) -> bool:
        last = self.body.calls[-1] if self.body.calls else None
        name = last.callee.name if last and last.line >= since and type(last.callee) is ir.Select else ""
        return name.startswith(("Fatal", "Exit", "Panic"))

    def _has_just_failed(self, since: int) -> bool:
        last = self.body.returns[-1] if self.body.returns else None
        if last is None or last.line < since or not last.values or type(last.values[-1]) is not ir.Call:
            return False
        return any(type(written) is TypeName and written.name == "error" for written in self.body.result_types)

    def _switch(self, node: Node) -> None:
        with self._scope(node), self._target(False) as target:
            self.statement(node.child_by_field_name("initializer"))
            written = node.child_by_field_name("value")
            subject = self.expression(written) if written else None
            alias = children(node.child_by_field_name("alias"))
            cases = [child for child in children(node) if child.type.endswith("_case")]
            start, jumps = self.guard, self.jumps
            entries: dict[int, tuple[State, ir.Term | None]] = {}
            for index, case in enumerate(cases):
                if case.type != "default_case":
                    test, narrowed = self._case_test(case, subject)
                    before = self.guard
                    self.require(test, True, line_of(case))
                    entries[index] = self.state(), narrowed
                    self.guard = before
                    self.require(test, False, line_of(case))
            unmatched = self.state()
            ends: list[State] = []
            fallen: list[State] = []
            for index, case in enumerate(cases):
                entry, narrowed = entries.get(index, (unmatched, subject))
                self.join([entry, *fallen])
                with self._scope(case):
                    if alias and narrowed:
                        self.declare(alias[0], narrowed)
                    self.sequence(case)
                falls = any(last.type == "fallthrough_statement" for each in children(case) for last in children(each))
                fallen = [self.state()] if falls else []
                ends += [] if falls else [self.state()]
            self._rejoin([*target.breaks, *ends, *([unmatched] if len(entries) == len(cases) else [])], start, jumps)

    def _case_test(self, case: Node, subject: ir.Term | None) -> tuple[ir.Term, ir.Term | None]:
        """The test of a case, and the subject as a type switch's variable sees it there."""
        line = line_of(case)
        tests: list[ir.Term] = []
        narrowed = subject
        if case.type == "type_case" and subject:
            types = [node for node in case.children_by_field_name("type") if node.is_named]
            for written in types:
                if self.reader.text(written) == "nil":
                    tests.append(ir.Binary("==", subject, ir.NIL, line))
                else:
                    tests.append(ir.Ok(asserted := ir.Assert(subject, self.type(written)), line))
                    narrowed = asserted if len(types) == 1 else subject
        for value in map(self.expression, children(case.child_by_field_name("value"))):
            tests.append(ir.Binary("==", subject, value, line) if subject else value)
        test = tests[0] if tests else ir.UNTRACKED
        for other in tests[1:]:
            test = ir.Binary("||", test, other, line)
        return test, narrowed

    def _select(self, node: Node) -> None:
        before = self.state()
        ends = []
        with self._target(False) as target:
            for case in children(node):
                self.resume(before)
                with self._scope(case):
                    self.statement(case.child_by_field_name("communication"))
                    self.sequence(case)
                ends.append(self.state())
            self.join(ends + target.breaks)

    def _receive(self, node: Node) -> None:
        targets = children(node.child_by_field_name("left"))
        values = self.several(children(node)[-1:], len(targets))
        self._bind(targets, values, any(child.type == ":=" for child in node.children))

    def _for(self, node: Node) -> None:
        clause = next((child for child in children(node) if child.type != "block"), None)
        kind = clause.type if clause else None
        condition = clause.child_by_field_name("condition") if clause and kind == "for_clause" else clause
        with self._scope(node), self._target(True) as target:
            if clause and kind == "for_clause":
                self.statement(clause.child_by_field_name("initializer"))
            ranged = self.part(clause, "right") if clause and kind == "range_clause" else None
            heads = self._loop_heads(node)
            entry = self.state()
            if condition and not ranged:
                self.require(_on_first_pass(self.expression(condition), list(heads.values())), True, line_of(condition))
            loop = self.loop = ir.Loop(self.loop, self.reader.text(condition) in ("", "true"))
            ticker = ranged.callee if isinstance(ranged, ir.Call) else ranged
            loop.ticks = isinstance(ticker, ir.Select) and ticker.name in ("C", "Tick")
            if clause and ranged:
                self._enter_range(clause, ranged)
            self._block(node.child_by_field_name("body"))
            self.join([self.state(), *target.continues])
            if clause and kind == "for_clause":
                self.statement(clause.child_by_field_name("update"))
            for variable, head in heads.items():
                variable.looped -= 1
                if self.guard is not ir.FALSE:
                    head.options.append((self.guard, self.values.get(variable, ir.UNTRACKED)))
            loop.exits = [self.guard, *(guard for guard, _ in target.breaks)]
            self.loop = loop.outer
            self.join(target.breaks if loop.endless else [entry, *target.breaks])
            if self.guard is not ir.FALSE:
                self.guard = ir.Guard(entry[0], loop, True, line_of(node))

    def _loop_heads(self, node: Node) -> dict[Variable, ir.Choice]:
        found = captures("assignments", node)
        heads: dict[Variable, ir.Choice] = {}
        for target in [*found.get("target", []), *(t for each in found.get("targets", []) for t in children(each))]:
            variable = self.names.get(self.reader.text(target))
            if variable and variable in self.values and not variable.cell and variable not in heads:
                variable.looped += 1
                heads[variable] = self.values[variable] = ir.Choice([(self.guard, self.values[variable])], True)
        return heads

    def _enter_range(self, clause: Node, ranged: ir.Term) -> None:
        targets = children(clause.child_by_field_name("left"))
        iteration = ir.Call(ranged, [], False, self.guard, line_of(clause), self.next_order(), None)
        self.body.iterations.append(iteration)
        self.require(ir.Iterates(ranged), True, line_of(clause))
        if len(targets) < 2:  # It may be a channel.
            self.wait_on(ranged, line_of(clause), until_closed=True)
        values: list[ir.Term] = [ir.Key(ranged, iteration), ir.Element(ranged, iteration)]
        self._bind(targets, values, any(child.type == ":=" for child in clause.children))


def _call_checked_by(test: ir.Term) -> ir.Call | None:
    """The call whose error the test `err != nil` is about."""
    if isinstance(test, ir.Binary) and test.operator == "!=" and test.right is ir.NIL:
        return test.left.call if isinstance(test.left, ir.Result) else None
    return None


def _on_first_pass(test: ir.Term, heads: list[ir.Choice]) -> ir.Term:
    """A loop runs at all only if `i < n` holds for the first `i`, which says more than any later `i` does."""
    if isinstance(test, ir.Binary) and isinstance(test.left, ir.Choice) and test.left in heads:
        return ir.Binary(test.operator, test.left.options[0][1], test.right, test.line)
    return test


_BY_KIND: dict[str, Callable[[Any, Node], object]] = {
    kind: lower
    for kinds, lower in {
        "block": Statements._block,
        "expression_statement": Statements._expression_statement,
        "go_statement defer_statement": Statements._later_call,
        "assignment_statement short_var_declaration": Statements._assignment,
        "inc_statement dec_statement": Statements._step,
        "var_declaration const_declaration": Statements._declaration,
        "type_declaration": Statements._type_declaration,
        "send_statement": Statements._send,
        "receive_statement": Statements._receive,
        "return_statement": Statements._return,
        "break_statement continue_statement goto_statement": Statements._jump,
        "labeled_statement": Statements._labelled,
        "if_statement": Statements._if,
        "expression_switch_statement type_switch_statement": Statements._switch,
        "select_statement": Statements._select,
        "for_statement": Statements._for,
    }.items()
    for kind in kinds.split()
}
