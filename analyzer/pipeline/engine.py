"""Give the analysis what it needs of the process: a deep stack, no garbage collection, and both cores."""

import gc
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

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


def build_manifest(workspace: Workspace, profile: Profile) -> Manifest:
    program = load(workspace, profile)
    with lowering_ahead([file.syntax for file in program.files()] if can_fork() else []), _roomy_process():
        from analyzer.pipeline.assemble import assemble  # Late, to give the helper a head start.

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(assemble, program, workspace, profile).result()


def load(workspace: Workspace, profile: Profile) -> Program:
    return Program(workspace, profile.build_tags, sdk.is_sdk)


def can_fork() -> bool:
    """Only forking needs no cooperation from a calling script, and it is only safe on Linux with one thread."""
    return sys.platform == "linux" and threading.active_count() == 1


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
