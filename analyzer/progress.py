"""Say what long work is going on, to whoever listens."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def report_progress(activity: str) -> None:
    if show := listener.get():
        show(activity)
