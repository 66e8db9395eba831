"""Give the analysis what it needs of the process: a deep stack, no garbage collection, and both cores."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext

from analyzer.errors import CallpathError
from analyzer.golang.ahead import lowering_ahead
from analyzer.golang.program import Program
from analyzer.graph import sdk
from analyzer.manifest.model import Manifest
from analyzer.source.workspace import Workspace
from analyzer.targets.profile import Profile

# Analysis recurses once or more for each call on a path, and for each statement before one.
_STACK_BYTES = 1 << 29
_MAX_RECURSION = 200_000
_WORTH_A_SECOND_CORE = 400
"""Functions yet to be lowered. A worker of a range, whose neighbours have the other cores, has none."""


def build_manifest(program: Program, workspace: Workspace, profile: Profile) -> Manifest:
    unlowered = [function for file in program.files() for function in file.syntax.functions if not function.is_lowered]
    is_parallel = len(unlowered) >= _WORTH_A_SECOND_CORE and usable_cores() > 1
    with lowering_ahead(unlowered) if is_parallel else nullcontext(), _roomy_process():
        from analyzer.pipeline.assemble import assemble  # Late, to give the helper a head start.

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(_in_one_chunk, lambda: assemble(program, workspace, profile, is_parallel)).result()


def load(workspace: Workspace, profile: Profile) -> Program:
    return Program(workspace, profile.build_tags, sdk.is_sdk)


def usable_cores() -> int:
    """Only forking needs no cooperation from a calling script, and it is only safe on Linux with one thread."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" and threading.active_count() == 1 else 1


def _in_one_chunk(work: Callable[[], Manifest]) -> Manifest:
    """CPython maps and unmaps memory each time that recursion crosses the end of a 16 KiB chunk of frames.

    A frame that claims just over a power of two gets a chunk of twice that, and leaves the rest to its callees.
    """
    return work()


_in_one_chunk.__code__ = _in_one_chunk.__code__.replace(co_stacksize=1 << 18)


@contextmanager
def _roomy_process() -> Iterator[None]:
    with ExitStack() as restore:
        restore.callback(threading.stack_size, threading.stack_size(_STACK_BYTES))
        restore.callback(sys.setrecursionlimit, sys.getrecursionlimit())
        if gc.isenabled():
            restore.callback(gc.enable)
        sys.setrecursionlimit(_MAX_RECURSION)
        gc.disable()  # Nearly everything lives to the end, so collecting on the way would only cost time.
        try:
            yield
        except RecursionError:
            raise CallpathError("the program nests too deep to analyse") from None
