"""Upright boxes: which of them overlap, and by how much. Whole batches of images at once."""

from collections.abc import Callable, Iterator

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, ranges, starts_run, sums

Meeting = tuple[Ints, Ints, Floats]
"""The rows of two boxes each, and the area that they share."""

CANDIDATES_AT_ONCE = 1 << 16
BOXES_PER_BAND = 32


def box_areas(boxes: Floats) -> Floats:
    areas: Floats = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    return areas


def order_by_content(image: Ints, boxes: Floats, *ties: Array) -> Ints:
    """Sort by image, then coordinates, then further columns."""
    key = _Line(boxes).position(image, boxes[:, 0])
    order = np.argsort(key)
    tied, same = np.arange(len(order)), ~starts_run(key[order])
    for column in (*boxes.T, *ties):  # each sorts only the rows that are still tied, which soon are few
        still = np.flatnonzero(same | np.roll(same, -1))
        tied, same = tied[still], same[still]
        values = column[order[tied]]
        if (values[1:] < values[:-1])[same[1:]].any():
            by = np.lexsort((values, np.cumsum(~same)))
            order[tied], values = order[tied[by]], values[by]
        same &= ~starts_run(values)
    return order


class Sweep:
    """Finds the boxes that share some area, and that area, in blocks of bounded size.

    Only boxes of one scene meet, and `scene` must be sorted. A crowded one is cut into horizontal bands. In
    each, a box meets those that start before it ends.
    """

    def __init__(self, scene: Ints, boxes: Floats) -> None:
        first_band, last_band = _bands(scene, boxes)
        row, band = ranges(first_band, last_band + 1)
        line = _Line(boxes)
        starts = line.position(band, boxes[row, 0])
        order = np.argsort(starts, kind="stable")
        self._row, band, starts = row[order], band[order], starts[order]
        self._sides = np.ascontiguousarray(boxes.take(self._row, axis=0).T)
        self._begins_here = first_band[self._row] == band
        stops = starts.searchsorted(line.position(band, self._sides[2]), "right")
        self._stops = np.maximum(stops, np.arange(1, len(row) + 1))

    def pairs(self) -> Iterator[Meeting]:
        """Every two boxes once, the lower row first."""
        own = np.arange(len(self._row))
        for a, b in _candidates(own, own + 1, self._stops, own):
            first, second, shared = self._meet(a, b)
            yield np.minimum(first, second), np.maximum(first, second), shared

    def around(self, party: Ints, wanted: Callable[[Ints, Ints], Bools]) -> Iterator[Meeting]:
        """Each box that is in a party, with every `wanted` one that it meets. No party spans two blocks."""
        party = party[self._row]
        own = np.argsort(party, kind="stable")[np.count_nonzero(party < 0) :]
        starts = np.maximum.accumulate(self._stops).searchsorted(own, "right")
        for a, b in _candidates(own, starts, self._stops[own], party[own]):
            kept = np.flatnonzero(wanted(self._row[a], self._row[b]))
            yield self._meet(a[kept], b[kept])

    def _meet(self, a: Ints, b: Ints) -> Meeting:
        left, top, right, bottom = self._sides
        height = np.minimum(bottom[a], bottom[b]) - np.maximum(top[a], top[b])
        near = np.flatnonzero(height > 0)
        a, b, height = a[near], b[near], height[near]
        width = np.minimum(right[a], right[b]) - np.maximum(left[a], left[b])
        found = np.flatnonzero((width > 0) & (self._begins_here[a] | self._begins_here[b]))  # in one band
        return self._row[a[found]], self._row[b[found]], width[found] * height[found]


def _candidates(own: Ints, starts: Ints, stops: Ints, party: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Each of `own` with all from its start to its stop, cut into blocks between parties."""
    cuts = np.flatnonzero(starts_run(party))
    cuts = cuts[starts_run(np.cumsum(stops - starts)[cuts] // CANDIDATES_AT_ONCE)].tolist()
    for block in map(slice, cuts, [*cuts[1:], None]):
        nth, other = ranges(starts[block], stops[block])
        yield own[block][nth], other


class _Line:
    """Lays strips end to end, so that one sort or search serves them all."""

    def __init__(self, boxes: Floats) -> None:
        self._start = boxes[:, 0].min(initial=0)
        self._length = 2 * (boxes[:, 2].max(initial=0) - self._start) + 1

    def position(self, strip: Ints, x: Floats) -> Floats:
        position: Floats = strip * self._length + (x - self._start)
        return position


def _bands(scene: Ints, boxes: Floats) -> tuple[Ints, Ints]:
    """The first and last band of each box. Bands are numbered through all scenes."""
    top, bottom = boxes[:, 1], boxes[:, 3]
    begins = starts_run(scene)
    starts, index = np.flatnonzero(begins), np.cumsum(begins) - 1
    sizes = np.diff(starts, append=len(scene))
    low = np.minimum.reduceat(top, starts)
    span = np.maximum.reduceat(bottom, starts) - low + 1
    usual = sums(index, bottom - top, len(starts)) / sizes + 1e-9
    bands = np.maximum(np.minimum(sizes // BOXES_PER_BAND, span // (3 * usual)), 1).astype(np.int64)
    before, scale, low = (np.cumsum(bands) - bands)[index], (bands / span)[index], low[index]
    return before + ((top - low) * scale).astype(np.int64), before + ((bottom - low) * scale).astype(np.int64)
