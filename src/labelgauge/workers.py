"""Run one function over many tasks: on threads, on processes or on a Dask cluster."""

import gc
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from labelgauge.errors import InputError, import_extra

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Progress = Callable[[str, int, int], None]
"""Told what is being done, how many tasks are finished, and how many there are."""

PROCESSES_PAY_AFTER_SECONDS = 1.0
SCHEDULER_TIMEOUT_SECONDS = 5
GC_THRESHOLD = 100_000


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    """Where work runs. Outcomes come back in the order of their tasks, whoever computed them."""

    jobs: int = field(default_factory=cores)
    scheduler: Any = None
    """A Dask scheduler's address, or a client."""
    progress: Progress | None = None

    def map(
        self,
        work: Callable[[Task], Outcome],
        tasks: Iterable[Task],
        *,
        count: int,
        doing: str,
        gil_seconds: float = 0,
    ) -> Iterator[Outcome]:
        """Yield work(task) for each of `count` tasks, with only a few of them under way at a time.

        `gil_seconds` is a rough guess at how long all the work holds the GIL. Where that is long enough to
        repay their start, it runs in processes, so `work` and the tasks must pickle.
        """
        with self._executor(count, gil_seconds) as (executor, width):
            outcomes = map(work, tasks) if executor is None else _in_order(executor, work, tasks, 2 * width)
            for done, outcome in enumerate(outcomes, 1):
                if self.progress:
                    self.progress(doing, done, count)
                yield outcome

    @contextmanager
    def _executor(self, count: int, gil_seconds: float) -> Iterator[tuple[Executor | None, int]]:
        if self.scheduler is not None:
            with _connect(self.scheduler) as client:
                yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))
        elif min(self.jobs, count) <= 1:
            yield None, 1
        elif gil_seconds > PROCESSES_PAY_AFTER_SECONDS:
            import loky

            env = {"OPENBLAS_NUM_THREADS": "1"}
            yield loky.get_reusable_executor(self.jobs, initializer=_become_worker, env=env), self.jobs
        else:
            with ThreadPoolExecutor(self.jobs) as threads:
                yield threads, self.jobs


def _become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process, which ends its workers
    gc.set_threshold(GC_THRESHOLD)


def _in_order(
    executor: Executor, work: Callable[[Task], Outcome], tasks: Iterable[Task], ahead: int
) -> Iterator[Outcome]:
    pending: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            pending.append(executor.submit(work, task))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


@contextmanager
def _connect(scheduler: Any) -> Iterator[Any]:
    """A Dask client for a scheduler's address. A client passes through and stays open."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    distributed = import_extra("distributed", extra="cluster", needed_for="--scheduler")
    try:
        client = distributed.Client(scheduler, timeout=SCHEDULER_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler} ({error}). Start one with 'dask scheduler', "
            "or leave out --scheduler to work on this machine."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=SCHEDULER_TIMEOUT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {scheduler} has no workers. Start some with 'dask worker {scheduler}'."
            ) from None
        yield client
