"""How long stages are spread over cores and shown to the user."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import starmap
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from reportgen.forks import Assistant

TASKS_PER_FORK = 10
"""Fewer are done before a process has started."""
BATCH = 32
"""For `Work.map`, where results are small."""

T = TypeVar("T")
Tracker = Callable[[Iterable[Any], str, int], Iterable[Any]]


@dataclass(frozen=True)
class Work:
    jobs: int | None = None
    """Cores to use; None takes them all. Results never depend on it."""
    tracker: Tracker | None = None
    """Wraps (items, description, total) in a progress bar."""
    assistant: "Assistant | None" = None

    def track(self, items: Iterable[T], description: str, total: int) -> Iterable[T]:
        return self.tracker(items, description, total) if self.tracker else items

    def _has_a_core_to_spare(self) -> bool:
        from joblib import cpu_count

        from reportgen.forks import is_small, may_fork

        return (self.jobs or cpu_count()) > 1 and may_fork() and is_small()

    @contextmanager
    def meanwhile(self, step: Callable[[], T]) -> Iterator[Callable[[], T]]:
        """Give a function for the step's result, which another core works out if it can."""
        from reportgen.forks import Assistant

        if not self._has_a_core_to_spare():
            yield step
            return
        with closing(Assistant(step)) as assistant:
            yield assistant.result

    @contextmanager
    def loading(self, libraries: Callable[[], object]) -> Iterator["Work"]:
        """Let another core load slow libraries, and later do the steps that need them."""
        from reportgen.forks import Assistant

        if not self._has_a_core_to_spare():
            yield self
            return
        with closing(Assistant(libraries)) as assistant:
            yield replace(self, assistant=assistant)

    def with_libraries(self, step: Callable[[], T], description: str) -> T:
        """Do a step wherever the slow libraries are loaded. It must be fit to be pickled."""
        (result,) = (
            self.assistant.do(step) if self.assistant else step()
            for _ in self.track([step], description, 1)
        )
        return result

    def map_in_forks(
        self, step: Callable[..., T], tasks: Sequence[tuple[Any, ...]], description: str
    ) -> Iterator[T]:
        """Like `map`, for steps that are mostly Python, which threads would only slow down."""
        from joblib import cpu_count

        from reportgen.forks import forked

        if len(tasks) < 2 or not self._has_a_core_to_spare():
            yield from self.track(starmap(step, tasks), description, len(tasks))
            return
        with forked(step, tasks, min(self.jobs or cpu_count(), len(tasks)), 1) as results:
            yield from self.track(results, description, len(tasks))

    def map(
        self,
        step: Callable[..., T],
        tasks: Iterable[tuple[Any, ...]],
        description: str,
        batch: int = 1,
    ) -> Iterator[T]:
        """Yield `step(*task)` for each task, in order, holding only a few results at a time.

        A process sends back up to `batch` results at once, which suits results that are small.
        Inside `joblib.parallel_config`, that backend does the work.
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
            try:
                # Not `yield from`, which would close the results outside the filter below.
                for result in self.track(results, description, len(tasks)):  # noqa: UP028
                    yield result
            finally:
                # After an error, joblib's advice on unused tasks would only bury the message.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    results.close()
