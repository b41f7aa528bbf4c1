"""Array types, and the grouping that vectorised code needs and NumPy lacks."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def group(*columns: Array) -> tuple[Ints, Ints]:
    """Number the distinct rows of some integer columns, in sorted order.

    Returns each row's group, and one row of each group.
    """
    rows = len(columns[0])
    if not rows:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    code, span = np.zeros(rows, np.int64), 1
    for column in columns:
        low, high = int(column.min()), int(column.max())
        if span * (high - low + 1) >= 2**63:
            code, span = group(code)[0], rows
        if high > low:
            if span > 1:
                code *= high - low + 1
            code += column - np.int64(low) if low else column
            span *= high - low + 1
    if span <= 8 * rows + 1024:  # few enough codes to mark them, which beats sorting
        used = np.zeros(span, bool)
        used[code] = True
        codes = np.flatnonzero(used)
        rank = np.empty(span, np.int64)
        rank[codes] = np.arange(len(codes))
        index, groups = rank[code], len(codes)
    else:
        order = np.argsort(code, kind="stable")  # rows mostly come in long sorted runs
        index = np.empty(rows, np.int64)
        index[order] = np.cumsum(starts_run(code[order])) - 1
        groups = int(index[order[-1]]) + 1
    member = np.empty(groups, np.int64)
    member[index] = np.arange(rows)
    return index, member


def numbered(values: Iterable[object]) -> tuple[list[Any], Ints]:
    """The distinct values in order of appearance, and each value's index among them."""
    index: defaultdict[object, int] = defaultdict()
    index.default_factory = index.__len__
    codes = np.fromiter(map(index.__getitem__, values), np.int64)
    index.default_factory = None
    return list(index), codes


def starts_run(values: Array) -> Bools:
    """Where a value differs from the one before it."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def sums(index: Array, values: Array | None, groups: int) -> Floats:
    """The sum of the values in each group, or its size if there are none. Exact up to 2**53."""
    return np.bincount(index, values, groups).astype(np.float64, copy=False)


def ranges(starts: Array, stops: Array) -> tuple[Ints, Ints]:
    """All of range(start, stop) for each pair, end to end: which pair each value is from, and the value."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(lengths)), lengths)
    return owner, np.arange(len(owner)) + (stops - np.cumsum(lengths))[owner]


def pairs_within(index: Array) -> tuple[Ints, Ints]:
    """Every two rows, first before second, that have the same value in a sorted column."""
    run = np.cumsum(starts_run(index)) - 1
    return ranges(np.arange(1, len(index) + 1), np.cumsum(np.bincount(run))[run])


def matches(values: Array, sorted_values: Array) -> tuple[Ints, Ints]:
    """Join two columns: every row of the first with every row of the second that equals it."""
    return ranges(np.searchsorted(sorted_values, values), np.searchsorted(sorted_values, values, "right"))


def ratio(top: Array | float, bottom: Array | float) -> Floats:
    """top / bottom, and NaN where bottom is 0."""
    return np.asarray(top / np.where(bottom == 0, np.nan, bottom))


def objects(items: list[Any]) -> NDArray[np.object_]:
    """A column of Python objects, even where they are sequences themselves."""
    return np.fromiter(items, dtype=object, count=len(items))


def keep_freed_memory() -> None:
    """Spare each large temporary array the page faults of fresh memory, which cost more than its arithmetic.

    glibc hands freed memory back to the system unless it has seen a larger block freed, up to 32 MB.
    """
    np.empty(31 << 20, np.uint8)
