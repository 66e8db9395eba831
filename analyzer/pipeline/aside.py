"""Work out a value in a second process, while this one does something else."""

import os
import pickle
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def aside(work: Callable[[], T], may_fork: bool) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the value. If the child fails, the work is done here, where its error shows."""
    if not may_fork:
        yield work
        return
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # The other thread only waits.
        child = os.fork()
    if child == 0:
        try:
            os.close(reading)
            with open(writing, "wb") as answer:
                answer.write(pickle.dumps(work()))
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> T:
        with suppress(EOFError, pickle.UnpicklingError):
            value: T = pickle.load(pipe)
            return value
        return work()

    try:
        with open(reading, "rb") as pipe:
            yield result
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
