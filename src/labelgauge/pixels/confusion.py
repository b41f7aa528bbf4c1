"""Which class one side gave the pixels that the other gave to another."""

import numpy as np

from labelgauge.arrays import Array, Ints, starts_run
from labelgauge.geometry.bitmap import BITS, Words, popcounts, unpack
from labelgauge.pixels.comparisons import JUDGED_KINDS
from labelgauge.pixels.marks import Marks
from labelgauge.study import BACKGROUND
from labelgauge.table import Table

WORDS_PER_STEP = 1 << 16
"""Over all tables. Each word may be cut into 64 runs."""


def confusion(marks: Marks) -> Table:
    """The `pixels` of each `scene` and `comparison`, by the class that each side gave: `given` and `other`.

    Where one labelling's classes overlap, the first in sorted order counts.
    """
    panel, scenes = marks.panel, len(marks.scenes)
    comparison = np.arange(len(panel.keys)).repeat(panel.tables)
    wanted = np.isin(panel.keys[comparison, 0], JUDGED_KINDS)
    comparison, first, second = comparison[wanted], panel.first[wanted], panel.second[wanted]

    # Each scene's background and layers get slots that follow each other.
    scene, label = np.append(np.arange(scenes), marks.scene), np.append([BACKGROUND] * scenes, marks.label)
    order = np.lexsort((label, scene))
    slot, scene, label = np.argsort(order), scene[order], label[order]
    background, slot = slot[:scenes], slot[scenes:]

    rows = _visible(marks)
    areas = np.zeros((len(rows), len(scene)), np.int64)
    areas[:, slot] = popcounts(rows, marks.bounds)
    areas[:, background] = [each.ground.pixels for each in marks.scenes] - np.add.reduceat(
        areas, background, 1
    )
    planes, owner = _number_pixels(marks, rows, slot - background[marks.scene])
    table, given, other, pixels = _differences(planes, background[owner], first, second).columns.values()
    other, agreed = other + background[scene[given]], areas[first]
    np.subtract.at(agreed, (table, given), pixels)
    agreed_table, same = np.nonzero(agreed)
    return Table(
        {
            "scene": scene[np.append(same, given)],
            "comparison": comparison[np.append(agreed_table, table)],
            "given": label[np.append(same, given)],
            "other": label[np.append(same, other)],
            "pixels": np.append(agreed[agreed_table, same], pixels),
        }
    )


def _visible(marks: Marks) -> Words:
    """The rows that tables compare, each less the pixels that it gives to an earlier class too."""
    rows, (order, place) = marks.panel.extended(marks.words)[:-2], marks.by_place
    later = np.flatnonzero(~starts_run(place))
    under, place, step = rows.take(order[later - 1], axis=1), place[later], 1
    while (same := place[step:] == place[:-step]).any():
        under[:, step:] |= under[:, :-step] * same
        step *= 2
    rows[:, order[later]] &= ~under
    return rows


def _number_pixels(marks: Marks, rows: Words, number: Ints) -> tuple[Words, Ints]:
    """For the places at which rows differ: a packed plane per bit of the layers' numbers, and the scene."""
    order, place = marks.by_place
    contested = np.flatnonzero((np.bitwise_or.reduce(rows) != np.bitwise_and.reduce(rows))[order])
    order, starts = order[contested], np.flatnonzero(starts_run(place[contested]))
    rows, number = rows.take(order, axis=1), number[marks.layer[order]]
    planes = [
        np.bitwise_or.reduceat(rows * (number >> bit & 1 > 0), starts, axis=1)
        for bit in range(int(number.max(initial=1)).bit_length())
    ]
    return np.stack(planes), marks.scene[marks.layer[order[starts]]]


def _differences(planes: Words, offset: Ints, first: Ints, second: Ints) -> Table:
    """Count the pixels of each table that have two different numbers. `offset` makes the first a slot."""
    nothing = np.zeros(0, np.int64)
    parts = [Table({"table": nothing, "given": nothing, "other": nothing, "pixels": nothing})]
    step = max(WORDS_PER_STEP // len(first), 64)
    for start in range(0, len(offset), step):
        number, lengths, word = _runs(np.ascontiguousarray(planes[..., start : start + step]))
        given, other = number[first].reshape(-1), number[second].reshape(-1)
        differing = np.flatnonzero(given != other)
        table, run = np.divmod(differing, len(lengths))
        added = offset[start + word[run]]
        cells = {
            "table": table,
            "given": given[differing] + added,
            "other": other[differing],
            "pixels": lengths[run],
        }
        parts.append(Table(cells).totals("table", "given", "other"))
    return Table.concat(parts).totals("table", "given", "other")


def _runs(words: Words) -> tuple[Array, Ints, Ints]:
    """Cut words into runs over which no row's number changes: each row's number, the length and the word."""
    changes = np.bitwise_or.reduce(words ^ words << np.uint64(1), axis=(0, 1)) | np.uint64(1)
    starts = np.flatnonzero(unpack(changes))
    bits = words.view(np.uint8).take(starts >> 3, axis=2) >> (starts & 7).astype(np.uint8) & 1
    number = np.zeros(bits.shape[1:], np.min_scalar_type(2 ** len(bits) - 1))
    for plane in bits[::-1]:
        number += number + plane
    return number, np.diff(starts, append=len(changes) * BITS), starts // BITS
