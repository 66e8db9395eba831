"""Say what long work is going on, to whoever listens."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def report_progress(activity: str) -> None:
    """An empty `activity` says that the work is over."""
    if show := listener.get():
        show(activity)
