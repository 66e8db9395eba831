"""Lower functions in a second process, while this one analyses.

The helper begins with what start-up is likely to run, and leaves each body in shared memory. One that is not there
when it is needed is lowered here as ever, so the helper can be late or die without changing a result.
"""

from __future__ import annotations

import io
import mmap
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

from analyzer.forks import child_running
from analyzer.golang import ir
from analyzer.golang.file import FunctionSyntax
from analyzer.golang.type_syntax import ANY, FUNC, TypeSyntax

_BYTES_PER_SOURCE_BYTE = 8
_TAKEN = -1
_EARLY = (b"main", b"init", b"New", b"Register", b"Reconcile")
_ONLY_WORDS = bytes.maketrans(b".,()[]{}!&*:", b" " * 12)
_SINGLETONS = (ir.TRUE, ir.FALSE, ir.NIL, ir.UNTRACKED, ANY, FUNC)


@contextmanager
def lowering_ahead(functions: list[FunctionSyntax]) -> Iterator[None]:
    shelf = _Shelf(len(functions), _BYTES_PER_SOURCE_BYTE * sum(len(function.text) for function in functions))
    try:
        with child_running(partial(shelf.fill, functions)):
            for position, function in enumerate(functions):
                function.lowered_elsewhere = partial(shelf.take, position)
            yield
    finally:
        for function in functions:
            function.lowered_elsewhere = None


def _in_expected_order(functions: list[FunctionSyntax]) -> Iterator[int]:
    """Positions, breadth first from entries and constructors, by the names that each function mentions."""
    by_name: dict[bytes, list[int]] = {}
    for position, function in enumerate(functions):
        if not function.name.startswith("DeepCopy"):  # These are modelled.
            by_name.setdefault(function.name.encode(), []).append(position)
    queue = [at for early in _EARLY for name in list(by_name) if name.startswith(early) for at in by_name.pop(name)]
    for position in queue:
        yield position
        for name in functions[position].text.translate(_ONLY_WORDS).split():
            if name in by_name:
                queue += by_name.pop(name)
    yield from chain.from_iterable(by_name.values())


class _Shelf:
    """Pickled bodies, and where each starts. An offset is written only once its body is whole."""

    def __init__(self, count: int, size: int) -> None:
        self._offsets = memoryview(mmap.mmap(-1, 8 * count)).cast("q")
        self._bodies = mmap.mmap(-1, size)

    def fill(self, functions: list[FunctionSyntax]) -> None:
        self._bodies.seek(1)
        for position in _in_expected_order(functions):
            if self._offsets[position] != _TAKEN:
                pickler = pickle.Pickler(buffer := io.BytesIO())
                pickler.dispatch_table = dict.fromkeys((ir.Const, ir.Term, TypeSyntax), _reduce)
                pickler.dump(functions[position].body)
                offset = self._bodies.tell()
                self._bodies.write(buffer.getvalue())
                self._offsets[position] = offset

    def take(self, position: int) -> ir.Body | None:
        offset, self._offsets[position] = self._offsets[position], _TAKEN
        return pickle.loads(memoryview(self._bodies)[offset:]) if offset > 0 else None


def _reduce(value: Any) -> Any:
    """Terms compare by identity, so these few must come out as themselves."""
    return (_singleton, (_SINGLETONS.index(value),)) if value in _SINGLETONS else value.__reduce__()


def _singleton(index: int) -> object:
    return _SINGLETONS[index]
