"""Work in forked processes. Threads wait for each other in Python, and a new process takes a
second to import numpy and pandas; a fork starts at once, and has the tasks already."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import starmap
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from joblib.parallel import get_active_backend

from reportgen.errors import RunError

T = TypeVar("T")
MOST_MEGABYTES = 700
_STOPPED = "A process of this run was stopped, perhaps for lack of memory. Try again with --jobs 1."
_inherited: dict[str, Any] = {}
"""In a forked process, the step and its tasks."""


def may_fork() -> bool:
    """It is safe only on Linux and without other threads; and a user's joblib backend wins."""
    backends = {type(get_active_backend(prefer=kind)[0]) for kind in ("threads", "processes")}
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone and len(backends) > 1


def shared_lock() -> AbstractContextManager[object]:
    """Return a lock for this process's threads and for the forks that it makes later."""
    if sys.platform == "linux":
        return multiprocessing.get_context("fork").Lock()
    return threading.Lock()


def is_small() -> bool:
    """Forks of a process that holds a large table each soon hold copies of it."""
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < MOST_MEGABYTES * 1024


def _end_with_parent() -> None:
    """Or a run that was killed would leave processes behind, and they its locks."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _leave_signals_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _start(step: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]) -> None:
    _inherited.update(step=step, tasks=tasks)
    _leave_signals_to_the_parent()


def _run(batch: slice) -> list[Any]:
    return list(starmap(_inherited["step"], _inherited["tasks"][batch]))


def _batches(n_tasks: int, processes: int, most: int) -> Iterator[slice]:
    """Large batches spare messages, and small ones at the end let all processes finish together."""
    first = 0
    while first < n_tasks:
        size = min(most, 1 + (n_tasks - first) // (4 * processes))
        yield slice(first, first + size)
        first += size


@contextmanager
def forked(
    step: Callable[..., T], tasks: Sequence[tuple[Any, ...]], processes: int, batch: int
) -> Iterator[Iterator[T]]:
    """Fork on entering, before a progress bar starts its thread, and give the results in order."""
    pool = ProcessPoolExecutor(
        processes, multiprocessing.get_context("fork"), _start, (step, tasks)
    )
    batches = deque(_batches(len(tasks), processes, batch))
    pending: deque[Future[list[T]]] = deque()

    def submit() -> None:
        while batches and len(pending) < 3 * processes:
            pending.append(pool.submit(_run, batches.popleft()))

    def results() -> Iterator[T]:
        while pending:
            done = pending.popleft().result()
            submit()
            yield from done

    try:
        submit()
        yield results()
    except BrokenProcessPool:
        raise RunError(_STOPPED) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _reply(pipe: Connection, step: Callable[[], object]) -> None:
    try:
        pipe.send((step(), None))
    except Exception as error:
        error.add_note(traceback.format_exc())
        pipe.send((None, error))


def _serve(pipe: Connection, first: Callable[[], object]) -> None:
    _leave_signals_to_the_parent()
    _reply(pipe, first)
    while True:
        _reply(pipe, pipe.recv())


class Assistant:
    """One fork, which starts on a first step at once and then takes others in turn.

    A pool would not do, since its thread forbids the parent any further fork.
    """

    def __init__(self, first: Callable[[], object]) -> None:
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, first), daemon=True)
        self._is_busy = True
        with theirs:
            self._process.start()

    def result(self) -> Any:
        """Wait for the step that was given last."""
        try:
            value, error = self._pipe.recv()
        except (EOFError, OSError):
            raise RunError(_STOPPED) from None
        self._is_busy = False
        if error:
            raise error
        return value

    def do(self, step: Callable[[], T]) -> T:
        if self._is_busy:
            self.result()
        with suppress(OSError):  # If the fork is gone, waiting for it says so.
            self._pipe.send(step)
        self._is_busy = True
        return cast(T, self.result())

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()
