"""How long stages are spread over cores and shown to the user.

There are two ways: `map` shares many like tasks out, and `meanwhile` does one step on the side.
"""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from reportgen.errors import RunError
from reportgen.storage.scratch import Extent, Scratch, scratch_file

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int], Iterable[Any]]
_STOPPED = "A process of this run was stopped, perhaps for lack of memory. Try again with --jobs 1."
_inherited: dict[str, Any] = {}
"""In a forked process, its parent's calls and the file for their results."""


@dataclass(frozen=True)
class Work:
    jobs: int | None = None
    """Cores to use; None takes them all. Results never depend on it."""
    tracker: Tracker | None = None
    """Wraps (items, description, total) in a progress bar."""

    def track(self, items: Iterable[T], description: str, total: int) -> Iterable[T]:
        return self.tracker(items, description, total) if self.tracker else items

    def _cores(self) -> int:
        if self.jobs == 1:
            return 1
        from joblib import effective_n_jobs

        return int(effective_n_jobs(self.jobs or -1))

    def map(
        self,
        step: Callable[..., T],
        tasks: Iterable[tuple[Any, ...]],
        description: str,
    ) -> Iterator[T]:
        """Yield `step(*task)` for each task, in order."""
        calls = [partial(step, *task) for task in tasks]
        cores = self._cores() if len(calls) > 1 else 1
        if cores == 1:
            yield from self.track((call() for call in calls), description, len(calls))
            return
        with (_forked if _may_fork() else _in_joblib)(calls, cores) as results:
            # Not `yield from`, which would close the results before their owner can.
            for result in self.track(results, description, len(calls)):  # noqa: UP028
                yield result

    @contextmanager
    def meanwhile(self, step: Callable[[], T]) -> Iterator[Callable[[], T]]:
        """Give a function to call once for the step's result. Another core works it out if it can.

        No further process is started within the block.
        """
        if self._cores() > 1 and _may_fork():
            with _forked([step], 1) as results:
                yield partial(next, results)
        else:
            yield step


def _may_fork() -> bool:
    """A fork starts at once, has the tasks already, and needs no main guard in a user's script.

    It is safe only on Linux and without other threads; and a user's joblib backend wins.
    """
    from joblib.parallel import get_active_backend

    backends = {type(get_active_backend(prefer=kind)[0]) for kind in ("threads", "processes")}
    return sys.platform == "linux" and threading.active_count() == 1 and len(backends) > 1


@contextmanager
def _in_joblib(calls: Sequence[partial[T]], cores: int) -> Iterator[Iterator[T]]:
    """Use threads or, inside `joblib.parallel_config`, that backend."""
    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=cores, prefer="threads", return_as="generator")
    results = parallel(delayed(call.func)(*call.args) for call in calls)
    try:
        yield results
    finally:
        # After an error, joblib's advice on unused tasks would only bury the message.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            results.close()


@contextmanager
def _forked(calls: Sequence[Callable[[], T]], cores: int) -> Iterator[Iterator[T]]:
    """Fork on entering, before a progress bar starts its thread, and give the results in order."""
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Starting a process takes about as long as a task, so more than the root would not pay.
    processes = min(cores, math.ceil(math.sqrt(len(calls))))
    size = min(32, math.ceil(len(calls) / (8 * processes)))
    batches = [slice(first, first + size) for first in range(0, len(calls), size)]
    with scratch_file() as scratch:
        context = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(processes, context, _start, (calls, scratch))
        try:
            extents = pool.map(_run, batches)
            yield (result for extent in extents for result in pickle.loads(scratch.read(extent)))
        except BrokenProcessPool:
            raise RunError(_STOPPED) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _start(calls: Sequence[Callable[[], object]], scratch: Scratch) -> None:
    _inherited.update(calls=calls, scratch=scratch)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # On Ctrl-C, only the parent speaks.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or a run that was killed would leave processes behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(batch: slice) -> Extent:
    """Results go back through a file: the executor waits for ever on half a message in its pipe,
    which is what a process leaves if it is killed while sending a long one."""
    scratch: Scratch = _inherited["scratch"]
    return scratch.append(pickle.dumps([call() for call in _inherited["calls"][batch]]))
