"""Analyse many versions on several cores.

The engine keeps the parsed files of the version before, so each worker is given neighbouring versions: a contiguous
run of its own and then, when that is done, the far end of the longest run that is left.
"""

import gc
import itertools
import multiprocessing
import signal
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from analyzer import progress
from analyzer.errors import CallpathError, TransientError
from analyzer.forks import run_in_child
from analyzer.pipeline.analysis import Prepared, analyse, prepare
from analyzer.pipeline.engine import usable_cores
from analyzer.pipeline.program import Program
from analyzer.source.cache import pack
from analyzer.source.versions import Revision

_COLLECT_EVERY = 12
MAX_WORKERS = 4

Result = bytes | CallpathError
"""A packed `Entry`, which is small enough to keep hundreds of."""


def analyse_many(program: Program, sources: Mapping[int, Revision | str]) -> Iterator[tuple[int, Result]]:
    """Each source's key and result, as they finish."""
    commits = [source.commit for source in sources.values() if isinstance(source, Revision)]
    if commits:
        program.repository.prefetch(commits)
    count = 1 if multiprocessing.current_process().daemon else min(len(sources), usable_cores(), MAX_WORKERS)
    if count < 2:
        for position, (key, source) in enumerate(sources.items()):
            if position:
                gc.collect()  # What the analysis before this one left.
            yield key, _attempt(program, source)
    else:
        program.repositories.close()
        yield from _in_parallel(program, sources, count)


def _in_parallel(program: Program, sources: Mapping[int, Revision | str], count: int) -> Iterator[tuple[int, Result]]:
    keys = list(sources)
    runs = [deque(keys[len(keys) * n // count : len(keys) * (n + 1) // count]) for n in range(count)]
    workers: list[_Worker] = []

    def assign(worker: _Worker) -> None:
        worker.key = worker.run.popleft() if worker.run else max(runs, key=len).pop() if any(runs) else None
        if worker.key is not None:
            with suppress(OSError):  # Its death shows when the result is read.
                worker.pipe.send(sources[worker.key])

    try:
        for run in runs:
            workers.append(_Worker(program, run, workers))
            assign(workers[-1])
        while busy := {worker.pipe: (worker, worker.key) for worker in workers if worker.key is not None}:
            ready = wait(list(busy))
            worker, key = next(busy[pipe] for pipe in busy if pipe in ready)
            try:
                result = worker.pipe.recv()
            except (EOFError, OSError):
                result = TransientError("its analysis was killed, perhaps for lack of memory")
                worker.key = None
                workers.append(worker := _Worker(program, worker.run, workers))
            assign(worker)
            yield key, result
    finally:
        for worker in workers:
            worker.process.kill()
            worker.process.join()
            worker.pipe.close()


class _Worker:
    def __init__(self, program: Program, run: deque[int], others: Sequence["_Worker"]) -> None:
        self.run = run
        self.key: int | None = None
        self.pipe, theirs = multiprocessing.Pipe()
        inherited = [self.pipe, *(other.pipe for other in others)]
        context = multiprocessing.get_context("fork")
        self.process = context.Process(target=_serve, args=(program, theirs, inherited), daemon=True)
        self.process.start()
        theirs.close()


def _serve(program: Program, pipe: Connection, inherited: Sequence[Connection]) -> None:
    for parents_end in inherited:
        parents_end.close()  # So that the pipe ends, and this process with it, when the parent is killed.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    progress.listener.set(None)
    with suppress(EOFError, OSError):
        pipe.send(_attempt(program, pipe.recv()))  # The first loads the models and facts that all share.
        for count in itertools.count():
            if count % _COLLECT_EVERY == 0:
                gc.collect()
            if not _attempt_in_child(program, pipe.recv(), pipe):
                return


def _attempt_in_child(program: Program, source: Revision | str, pipe: Connection) -> bool:
    """Freeing an analysis takes a third as long as making it; ending a process is free. False if it was killed."""
    prepared = prepare(program, source)
    return run_in_child(lambda: pipe.send(_attempt(program, source, prepared)))


def _attempt(program: Program, source: Revision | str, prepared: Prepared | None = None) -> Result:
    try:
        return pack(analyse(program, source, prepared))
    except CallpathError as error:
        return error
    except Exception as error:
        hint = "run this version alone to see the traceback, and please report it"
        return TransientError(f"a bug in callpath stopped its analysis: {error!r}", hint)
