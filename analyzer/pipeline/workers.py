"""Analyse many versions on several cores.

The engine keeps the parsed files of the version before, so each worker is given neighbouring versions: a contiguous
run of its own and then, when that is done, the far end of the longest run that is left.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import cache

from analyzer import progress
from analyzer.errors import CallpathError, TransientError
from analyzer.pipeline.analysis import analyse
from analyzer.pipeline.program import Program
from analyzer.pipeline.selection import Selection
from analyzer.source.cache import pack
from analyzer.source.versions import Revision

MAX_WORKERS = 4

Result = bytes | CallpathError
"""A packed `Entry`, which is small enough to keep hundreds of."""


def analyse_many(program: Program, sources: Mapping[int, Revision | str]) -> Iterator[tuple[int, Result]]:
    """Each source's key and result, as they finish."""
    commits = [source.commit for source in sources.values() if isinstance(source, Revision)]
    if commits:
        program.repository.prefetch(commits)
    count = min(len(sources), _cores(), MAX_WORKERS)
    # Only forking needs no cooperation from a calling script, and it is only safe on Linux with one thread.
    if count < 2 or sys.platform != "linux" or threading.active_count() > 1:
        yield from ((key, _attempt(program, source)) for key, source in sources.items())
    else:
        program.repositories.close()
        yield from _in_parallel(program.selection, sources, count)


def _in_parallel(
    selection: Selection, sources: Mapping[int, Revision | str], count: int
) -> Iterator[tuple[int, Result]]:
    keys = list(sources)
    runs = [deque(keys[len(keys) * n // count : len(keys) * (n + 1) // count]) for n in range(count)]
    workers = [_new_worker() for _ in runs]
    busy: dict[Future[Result], tuple[int, int]] = {}

    def assign(worker: int) -> None:
        if any(runs):
            key = runs[worker].popleft() if runs[worker] else max(runs, key=len).pop()
            busy[workers[worker].submit(_work, selection, sources[key])] = worker, key

    try:
        for worker in range(count):
            assign(worker)
        while busy:
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                worker, key = busy.pop(future)
                try:
                    result = future.result()
                except BrokenProcessPool:
                    result = TransientError("its analysis was killed, perhaps for lack of memory")
                    workers[worker] = _new_worker()
                assign(worker)
                yield key, result
    finally:
        for executor in workers:
            executor.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else 1


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("fork"), initializer=_start_worker)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    progress.listener.set(None)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@cache
def _worker_program(selection: Selection) -> Program:
    return Program(selection)


def _work(selection: Selection, source: Revision | str) -> Result:
    return _attempt(_worker_program(selection), source)


def _attempt(program: Program, source: Revision | str) -> Result:
    try:
        return pack(analyse(program, source))
    except CallpathError as error:
        return error
    except Exception as error:
        hint = "run this version alone to see the traceback, and please report it"
        return TransientError(f"a bug in callpath stopped its analysis: {error!r}", hint)
