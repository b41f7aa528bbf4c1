"""Which class one side gave the pixels that the other gave to another."""

from collections.abc import Mapping, Sequence

import numpy as np

from labelgauge.arrays import Array, Ints
from labelgauge.geometry.bitmap import BITS, Bitmap, Words, extent, hull, inside, popcount, unpack
from labelgauge.pixels.comparisons import JUDGED_KINDS, Panel
from labelgauge.pixels.tally import WORDS_AT_ONCE, Ground, stack_up
from labelgauge.study import BACKGROUND
from labelgauge.table import Table


def confusion(classes: Mapping[int, Sequence[Bitmap | None]], panel: Panel, ground: Ground) -> Ints:
    """Rows of: kind, first rater, second rater, the first side's class, the second's, and pixels.

    Where one labelling's classes overlap, the first in sorted order counts.
    """
    keys = panel.keys.repeat(panel.tables, axis=0)
    wanted = (keys[:, :1] == JUDGED_KINDS).any(axis=1)
    keys, first, second = keys[wanted], panel.first[wanted], panel.second[wanted]
    labels = np.array([BACKGROUND, *classes])
    areas, planes = _number_pixels(classes, panel, ground)

    table, given, other, pixels = _differences(planes, first, second, len(labels))
    agreed = areas[first]
    np.subtract.at(agreed, (table, given), pixels)
    agreed_table, label = np.nonzero(agreed)
    return np.column_stack(
        [
            keys[np.concatenate([agreed_table, table])],
            labels[np.concatenate([label, given])],
            labels[np.concatenate([label, other])],
            np.concatenate([agreed[agreed_table, label], pixels]),
        ]
    )


def _number_pixels(
    classes: Mapping[int, Sequence[Bitmap | None]], panel: Panel, ground: Ground
) -> tuple[Ints, Words]:
    """Number the classes from 1. Give each row's area of each, and a packed plane per bit of the numbers."""
    windows = [hull(mask.window for mask in masks if mask is not None) for masks in classes.values()]
    whole = hull(windows) if windows else (slice(0, 0),) * len(ground.shape)
    rows = len(panel.extended(np.zeros((len(panel.labellings), 0), np.uint64))) - 2
    planes = np.zeros((len(classes).bit_length(), rows, *extent(whole)), np.uint64)
    free = np.repeat(ground.judged(whole)[None], rows, axis=0)
    areas = np.zeros((rows, len(classes) + 1), np.int64)
    for number, (masks, window) in enumerate(zip(classes.values(), windows, strict=True), 1):
        part = (slice(None), *inside(window, whole))
        visible = panel.extended(stack_up(masks, window))[:rows] & free[part]
        free[part] ^= visible
        areas[:, number] = popcount(visible.reshape(rows, -1))
        for bit in range(number.bit_length()):
            if number >> bit & 1:
                planes[bit][part] |= visible
    areas[:, 0] = ground.pixels - areas.sum(axis=1)
    return areas, planes.reshape(len(planes), rows, free[0].size)


def _differences(planes: Words, first: Ints, second: Ints, numbers: int) -> tuple[Ints, Ints, Ints, Ints]:
    """Count the pixels of each table that have two different numbers."""
    parts = [Table({"cell": np.zeros(0, np.int64), "pixels": 0})]
    contested = np.flatnonzero((planes != planes[:, :1]).any(axis=(0, 1)))
    step = max(WORDS_AT_ONCE // 2 // len(first), 64)
    for start in range(0, len(contested), step):
        number, lengths = _runs(planes.take(contested[start : start + step], axis=2))
        given, other = number[first].reshape(-1), number[second].reshape(-1)
        differing = np.flatnonzero(given != other)
        table, run = np.divmod(differing, len(lengths))
        cell = (table * numbers + given[differing]) * numbers + other[differing]
        parts.append(Table({"cell": cell, "pixels": lengths[run]}).totals("cell"))
    cells = Table.concat(parts).totals("cell")
    table, given, other = np.unravel_index(cells["cell"], (len(first), numbers, numbers))
    return table, given, other, cells["pixels"]


def _runs(words: Words) -> tuple[Array, Ints]:
    """Cut words into runs over which no row's number changes: each row's number there, and their lengths."""
    changes = np.bitwise_or.reduce(words ^ words << np.uint64(1), axis=(0, 1)) | np.uint64(1)
    starts = np.flatnonzero(unpack(changes))
    bits = words.view(np.uint8).take(starts >> 3, axis=2) >> (starts & 7).astype(np.uint8) & 1
    number = np.zeros(bits.shape[1:], np.min_scalar_type(2 ** len(bits) - 1))
    for plane in bits[::-1]:
        number += number + plane
    return number, np.diff(starts, append=len(changes) * BITS)
