"""Evaluate each named value once, without deep recursion, however long the chains between them."""

from collections.abc import Callable, Hashable

from analyzer.partial import Value

_MAX_ACTIVE = 12


class _TooDeepError(Exception):
    def __init__(self, chain: dict[Hashable, Callable[[], Value]]) -> None:
        self.chain = chain


class Memo:
    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}
        self._active: dict[Hashable, Callable[[], Value]] = {}
        self._waiting: dict[Hashable, Callable[[], Value]] = {}

    def get(self, key: Hashable, compute: Callable[[], Value], in_cycle: Callable[[], Value]) -> Value:
        if key in self._values:
            return self._values[key]
        if key in self._active or key in self._waiting:
            return in_cycle()
        if self._active:
            return self._compute(key, compute)
        # A chain that grows too long is abandoned, and then evaluated from its far end.
        self._waiting = {key: compute}
        try:
            while self._waiting:
                try:
                    self._compute(*self._waiting.popitem())
                except _TooDeepError as abandoned:
                    self._waiting |= abandoned.chain
        finally:
            self._waiting = {}
        return self._values[key]

    def _compute(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        self._active[key] = compute
        try:
            if len(self._active) > _MAX_ACTIVE:
                raise _TooDeepError(dict(self._active))
            self._values[key] = compute()
        finally:
            del self._active[key]
        return self._values[key]
