"""Run one function over many tasks: on threads, on processes or on a Dask cluster."""

import math
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from glob import glob
from typing import Any, TypeVar

from labelgauge.errors import InputError, import_extra
from labelgauge.garbage import collect_rarely

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
Progress = Callable[[str, int, int], None]
"""Told what is being done, how many tasks are finished, and how many there are."""

THREADS_PAY_AFTER_SECONDS = 0.02
FORKING_PAYS_AFTER_SECONDS = 0.25
SPAWNING_PAYS_AFTER_SECONDS = 1.0
SCHEDULER_TIMEOUT_SECONDS = 5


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
        seconds: float = math.inf,
        portable: bool = False,
    ) -> Iterator[Outcome]:
        """Yield work(task) for each of `count` tasks, with only a few of them under way at a time.

        `seconds` is a rough guess at all the work. Threads share the GIL, so long work runs in processes if
        it is `portable`: `work`, its tasks and its outcomes pickle, and are small enough to be sent.
        """
        with self._executor(count, seconds, portable) as (executor, width):
            outcomes = map(work, tasks) if executor is None else _in_order(executor, work, tasks, 2 * width)
            try:
                for done, outcome in enumerate(outcomes, 1):
                    if self.progress:
                        self.progress(doing, done, count)
                    yield outcome
            except BrokenExecutor:
                raise InputError(
                    f"{doing}: a worker was killed, perhaps for lack of memory. Try --jobs 1."
                ) from None

    @contextmanager
    def _executor(self, count: int, seconds: float, portable: bool) -> Iterator[tuple[Executor | None, int]]:
        width = count if count < 2 * self.jobs else self.jobs  # a last task or two would leave cores idle
        if self.scheduler is not None:
            with _connect(self.scheduler) as client:
                yield client.get_executor(pure=False), max(2, sum(client.nthreads().values()))
        elif width <= 1 or seconds < THREADS_PAY_AFTER_SECONDS:
            yield None, 1
        elif portable and seconds > FORKING_PAYS_AFTER_SECONDS and _can_fork():
            with _forked(width) as forks:
                yield forks, width
        elif portable and seconds > SPAWNING_PAYS_AFTER_SECONDS and _may_have_children():
            import loky

            env = {"OPENBLAS_NUM_THREADS": "1"}
            yield loky.get_reusable_executor(self.jobs, initializer=_become_worker, env=env), self.jobs
        else:
            with ThreadPoolExecutor(width) as threads:
                yield threads, width


def _can_fork() -> bool:
    """A fork starts twenty times as fast, but is safe only on Linux, and with no other thread running."""
    for _ in range(10):  # a thread that was just joined takes a moment to go
        if (threads := len(glob("/proc/self/task/*"))) <= 1:  # noqa: PTH207
            break
        time.sleep(0.001)
    return threads == 1 and _may_have_children()


@contextmanager
def _forked(width: int) -> Iterator[Executor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(width, get_context("fork"), initializer=_become_worker) as forks:
        # The first task starts the pool, which could not be shut down if Ctrl-C left it half started.
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            forks.submit(int)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
        yield forks


def _may_have_children() -> bool:
    from multiprocessing import current_process

    return not current_process().daemon


def _become_worker() -> None:
    from multiprocessing import parent_process

    def end_with(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the main process, which ends its workers
    collect_rarely()
    if (parent := parent_process()) and parent.sentinel is not None:
        threading.Thread(target=end_with, args=(parent,), daemon=True).start()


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
