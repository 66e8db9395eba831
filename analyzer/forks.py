"""Run a function in a forked process, which ends without any of its parent's cleanup."""

import os
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def run_in_child(work: Callable[[], object]) -> bool:
    """False if the work raised, or the child was killed."""
    return os.waitpid(_start(work), 0)[1] == 0


@contextmanager
def child_running(work: Callable[[], object]) -> Iterator[None]:
    """The child is killed when the block ends."""
    child = _start(work)
    try:
        yield
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _start(work: Callable[[], object]) -> int:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Any other thread only waits.
        child = os.fork()
    if child == 0:
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return child
