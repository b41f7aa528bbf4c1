"""Python's garbage collector would scan a million small records many times over, to find nothing."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    gc.set_threshold(100_000)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For work in a process that is not ours."""
    before = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        gc.set_threshold(*before)
