"""Work out a value in a second process, while this one does something else."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from analyzer.forks import child_running

T = TypeVar("T")


@contextmanager
def aside(work: Callable[[], T], may_fork: bool) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the value. If the child fails, the work is done here, where its error shows."""
    if not may_fork:
        yield work
        return
    reading, writing = os.pipe()

    def send() -> None:
        os.close(reading)
        with open(writing, "wb") as answer:
            answer.write(pickle.dumps(work()))

    def result() -> T:
        with suppress(EOFError, pickle.UnpicklingError):
            value: T = pickle.load(pipe)
            return value
        return work()

    with open(reading, "rb") as pipe, child_running(send):
        os.close(writing)
        yield result
