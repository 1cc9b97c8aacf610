"""How long stages are spread over cores and shown to the user."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import starmap
from typing import Any, TypeVar

TASKS_PER_FORK = 10
"""Fewer are done before a process has started."""
BATCH = 8
"""For `Work.map`, where results are small."""

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int], Iterable[Any]]


@dataclass(frozen=True)
class Work:
    jobs: int | None = None
    """Cores to use; None takes them all. Results never depend on it."""
    tracker: Tracker | None = None
    """Wraps (items, description, total) in a progress bar."""

    def track(self, items: Iterable[T], description: str, total: int) -> Iterable[T]:
        return self.tracker(items, description, total) if self.tracker else items

    def meanwhile(self, step: Callable[[], T]) -> AbstractContextManager[Callable[[], T]]:
        """Give a function for the step's result, which another core works out if it can."""
        from joblib import cpu_count

        from reportgen.forks import in_a_fork, may_fork

        return (
            in_a_fork(step) if (self.jobs or cpu_count()) > 1 and may_fork() else nullcontext(step)
        )

    def map(
        self,
        step: Callable[..., T],
        tasks: Iterable[tuple[Any, ...]],
        description: str,
        batch: int = 1,
    ) -> Iterator[T]:
        """Yield `step(*task)` for each task, in order, holding only a few results at a time.

        A process sends back `batch` results at once, which suits results that are small. Inside
        `joblib.parallel_config`, that backend does the work.
        """
        import numpy as np

        # Once it has freed a block this large, glibc keeps the memory of a spectrum's arrays for
        # the next one instead of paging it in anew, which saves a quarter of the time.
        np.empty(16_000_000, dtype=np.uint8)
        tasks = list(tasks)
        if self.jobs == 1 or len(tasks) < 2:
            yield from self.track(starmap(step, tasks), description, len(tasks))
            return
        from joblib import Parallel, cpu_count, delayed

        from reportgen.forks import forked, may_fork

        forks = min(self.jobs or cpu_count(), len(tasks) // TASKS_PER_FORK)
        if forks > 1 and may_fork():
            with forked(step, tasks, forks, batch) as results:
                yield from self.track(results, description, len(tasks))
        else:
            parallel = Parallel(n_jobs=self.jobs or -1, prefer="threads", return_as="generator")
            results = parallel(delayed(step)(*task) for task in tasks)
            yield from self.track(results, description, len(tasks))
