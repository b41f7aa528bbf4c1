"""What tells a region that was left out from an outline that wanders, and what most masks agree on."""

import numpy as np

from labelgauge.arrays import Array, Ints, group, starts_run
from labelgauge.geometry.bitmap import BITS, Words

LEAST_REACH, MOST_REACH = 4, 24


def wandering_reach(area: Array | int, edge: Array | int) -> Ints:
    """How far an outline may wander, in pixels: about a third of the radius of the shapes."""
    reach: Ints = np.rint(0.7 * area / np.maximum(edge, 1)).clip(LEAST_REACH, MOST_REACH).astype(np.int64)
    return reach


def near(words: Words, layer: Ints, place: Ints, reach: Ints, wanted: Ints) -> Words:
    """Some words of each mask, grown by about their layer's `reach` along each axis.

    Pooling rows in bands, of which each takes in its neighbours, saves most of the work.
    """
    band = np.maximum(reach * 2 // 3, 1)
    cell, steps = layer, np.zeros(1, np.int64)
    for axis in (*(place[:-1] // band[:-1, layer]), place[-1]):
        span = axis.max(initial=0) + 2  # so that no step leads into the next row
        cell, steps = cell * span + axis, np.add.outer(steps * span, [-1, 0, 1]).ravel()
    order = np.argsort(cell, kind="stable")
    starts = np.flatnonzero(starts_run(cell[order]))
    cells, pooled = cell[order[starts]], np.bitwise_or.reduceat(words.take(order, axis=1), starts, axis=1)
    cells, pooled = np.append(cells, -2), np.column_stack([pooled, np.zeros(len(words), np.uint64)])

    index, member = group(cell[wanted])
    sought = cell[wanted[member]] + steps[:, None]
    found = cells[:-1].searchsorted(sought)
    around = pooled.take(np.where(cells[found] == sought, found, -1), axis=1)
    sides = np.bitwise_or.reduce(around.reshape(len(words), len(steps) // 3, 3, -1), axis=1)
    across = reach[-1, layer[wanted[member]]].astype(np.uint64)
    return _widened(sides[:, 0], sides[:, 1], sides[:, 2], across).take(index, axis=1)


def _widened(left: Array, own: Array, right: Array, reach: Array) -> Words:
    """Words grown sideways, each by its own reach, with what reaches them from those beside."""
    down, up, done = own | left >> BITS - reach, own | right << BITS - reach, np.zeros_like(reach)
    while (step := np.minimum(done + 1, reach - done)).any():
        down, up, done = down | down >> step, up | up << step, done + step
    widened: Words = down | up
    return widened


def at_least(rows: Words, most: int) -> Words:
    """Row n holds the pixels that n or more of the rows have, for n from 0 to `most`."""
    levels = np.zeros((most + 1, *rows.shape[1:]), np.uint64)
    levels[0] = ~levels[0]
    for row in rows:
        levels[1:] |= levels[:-1] & row
    return levels


def of_others(rows: Words, *counts: int) -> list[Words]:
    """For each count and each row, the pixels that so many of the other rows have."""
    levels = at_least(rows, max(counts) + 1)
    return [levels[count + 1] | (levels[count] & ~rows) for count in counts]
