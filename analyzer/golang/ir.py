"""The IR: one function as a graph of terms, in gated single-assignment form.

A local variable is replaced by the term that was last assigned to it, and by a `Choice` where paths meet. One whose
address is taken, or that a closure shares and somebody changes, is a `Cell`. Control flow survives only as guards:
each effect (call, store, send, return) carries the condition under which the function reaches it. Names that are not
local stay unresolved, so a function's IR depends on its file alone. Terms compare by identity.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field

from analyzer.golang.type_syntax import TypeSyntax


class Term(Struct, eq=False):
    pass


class Const(Term):
    value: str | bool | int | float | None


class Name(Term):
    """An identifier of the package, of an import or of the language."""

    name: str


class Parameter(Term):
    """A method's receiver is parameter 0."""

    index: int


class Outer(Term):
    """A term of the enclosing function."""

    term: Term


class TypeTerm(Term):
    type: TypeSyntax


class Select(Term):
    base: Term
    name: str
    guard: Term
    line: int


class Index(Term):
    base: Term
    key: Term
    guard: Term
    line: int


class Element(Term):
    """The second variable of a range loop."""

    base: Term
    iteration: Call | None = None


class Key(Term):
    """The first variable of a range loop."""

    base: Term
    iteration: Call | None = None


class Slice(Term):
    base: Term
    line: int


class Assert(Term):
    """A type assertion, or a value on its way into a variable of a declared type."""

    base: Term
    type: TypeSyntax
    form: Literal["asserted", "comma-ok", "declared"] = "asserted"


class Receive(Term):
    base: Term


class Ok(Term):
    """The second value of an index, assertion or receive."""

    base: Term
    line: int


class Address(Term):
    base: Term


class Deref(Term):
    base: Term
    guard: Term
    line: int
    called: bool = False


class Not(Term):
    base: Term
    line: int


class Binary(Term):
    operator: str
    left: Term
    right: Term
    line: int


class Entry(Struct, eq=False):
    """A bare identifier before the colon is a field `name` or a `key`; only the literal's type can tell."""

    name: str | None
    key: Term | None
    value: Term


class Composite(Term):
    type: TypeSyntax
    entries: list[Entry]
    guard: Term
    line: int


class Zero(Term):
    """A variable that was declared without a value."""

    type: TypeSyntax
    guard: Term
    line: int


class Cell(Term):
    """The content of a local variable that lives on the heap."""

    initial: Term


class Closure(Term):
    body: Body
    guard: Term
    line: int


class Choice(Term):
    """Pairs of a guard and the value under it. At the head of a loop, the first is the value on entry."""

    options: list[tuple[Term, Term]]
    looped: bool = False


class Call(Term):
    """A call or conversion. As a term, its first result."""

    callee: Term
    arguments: list[Term]
    spread: bool
    guard: Term
    line: int
    order: int
    loop: Loop | None
    mode: Literal["plain", "go", "defer"] = "plain"
    checked: bool = False
    """The function goes no further if the call's last result is not nil."""
    later_results: dict[int, Result] = field(default_factory=dict)

    def result(self, index: int) -> Term:
        return self.later_results.setdefault(index, Result(self, index)) if index else self

    def argument(self, index: int) -> Term | None:
        """Counts the results of `g` in `f(g())`."""
        if index < len(self.arguments):
            return self.arguments[index]
        if len(self.arguments) == 1 and isinstance(only := self.arguments[0], Call) and not self.spread:
            return only.result(index)
        return None


class Result(Term):
    call: Call
    index: int


class Guard(Term):
    """`before` was reached, and then `test` came out as `holds`."""

    before: Term
    test: Term
    holds: bool
    line: int
    validates: bool = False
    """The other outcome ends in a new error."""


class Either(Term):
    """Any of `guards`, all of which lie behind `before`."""

    guards: list[Term]
    before: Term


class Iterates(Term):
    """A test: a range loop over `base` runs its body."""

    base: Term


class Received(Term):
    """A test: a value arrived on the channel `base`, inside a loop."""

    base: Term
    until_closed: bool = False


class Loop(Term):
    """As a test: the loop was left by its end or by `break`, which are the `exits`."""

    outer: Loop | None
    endless: bool
    waits: bool = False
    gives_up: bool = False
    """It can return without an error or a message to do so, as a loop of retries does."""
    ticks: bool = False
    """It ranges over a ticker."""
    exits: list[Term] = field(default_factory=list)


class Store(Term):
    """An assignment to a `Select`, `Index`, `Deref`, `Cell` or `Name`."""

    target: Term
    value: Term
    guard: Term
    line: int
    order: int


class Send(Term):
    channel: Term
    value: Term
    guard: Term
    line: int
    order: int


class Return(Term):
    values: list[Term]
    guard: Term
    line: int
    order: int


class Body(Struct, eq=False):
    """A function, a function literal or a package variable's initialiser."""

    line: int
    parameter_types: list[TypeSyntax]
    result_types: list[TypeSyntax]
    variadic: bool
    parameters: list[Parameter]
    calls: list[Call] = field(default_factory=list)
    iterations: list[Call] = field(default_factory=list)
    """For each range loop, the call that it makes if it ranges over a function."""
    stores: list[Store] = field(default_factory=list)
    sends: list[Send] = field(default_factory=list)
    returns: list[Return] = field(default_factory=list)
    literals: list[Composite] = field(default_factory=list)
    closures: list[Closure] = field(default_factory=list)
    dereferences: list[Select | Deref | Index] = field(default_factory=list)
    waits: list[Received] = field(default_factory=list)


def chain(guard: Term) -> Iterator[Term]:
    """A guard, and those that every way to it goes through, latest first."""
    while isinstance(guard, Guard | Either):
        yield guard
        guard = guard.before
    yield guard


def passed(guard: Term) -> list[Guard]:
    """The tests that every way to a guard goes through, latest first."""
    return [each for each in chain(guard) if type(each) is Guard]


def required(test: Term, holds: bool) -> Iterator[tuple[Term, bool]]:
    """The parts of a test, each with the outcome that it must have for the test to come out as `holds`."""
    if type(test) is Not:
        yield from required(test.base, not holds)
    elif type(test) is Binary and test.operator == ("&&" if holds else "||"):
        yield from required(test.left, holds)
        yield from required(test.right, holds)
    else:
        yield test, holds


TRUE = Const(True)
FALSE = Const(False)
NIL = Const(None)
UNTRACKED = Term()
"""A value that the IR does not describe."""
