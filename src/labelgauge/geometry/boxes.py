"""Upright boxes: which of them overlap, and by how much. Whole batches of images at once."""

from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, ranges, starts_run, sums

CANDIDATES_AT_ONCE = 1 << 18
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


def overlapping_pairs(image: Ints, boxes: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Every two boxes of an image that share some area, and that area, in blocks of bounded size.

    Crowded images are cut into horizontal bands. In each, a box meets those that start before it ends.
    """
    if not len(image):
        return
    first_band, last_band = _bands(image, boxes)
    row, band = ranges(first_band, last_band + 1)
    line = _Line(boxes)
    starts = line.position(band, boxes[row, 0])
    order = np.argsort(starts, kind="stable")
    row, band, starts = row[order], band[order], starts[order]
    left, top, right, bottom = np.ascontiguousarray(boxes[row].T)
    begins_here = first_band[row] == band
    nexts = np.arange(1, len(row) + 1)
    stops = np.maximum(starts.searchsorted(line.position(band, right), "right"), nexts)
    blocks = np.flatnonzero(starts_run(np.cumsum(stops - nexts) // CANDIDATES_AT_ONCE))
    for start, stop in zip(blocks, [*blocks[1:], len(row)], strict=True):
        a, b = ranges(nexts[start:stop], stops[start:stop])
        a += start
        height = np.minimum(bottom[a], bottom[b]) - np.maximum(top[a], top[b])
        near = np.flatnonzero(height > 0)
        a, b, height = a[near], b[near], height[near]
        width = np.minimum(right[a], right[b]) - np.maximum(left[a], left[b])
        found = np.flatnonzero((width > 0) & (begins_here[a] | begins_here[b]))  # in one band only
        a, b = row[a[found]], row[b[found]]
        yield np.minimum(a, b), np.maximum(a, b), width[found] * height[found]


class _Line:
    """Lays strips end to end, so that one sort or search serves them all."""

    def __init__(self, boxes: Floats) -> None:
        self._start = boxes[:, 0].min(initial=0)
        self._length = 2 * (boxes[:, 2].max(initial=0) - self._start) + 1

    def position(self, strip: Ints, x: Floats) -> Floats:
        position: Floats = strip * self._length + (x - self._start)
        return position


def _bands(image: Ints, boxes: Floats) -> tuple[Ints, Ints]:
    """The first and last band of each box. Bands are numbered through all images, which must be sorted."""
    top, bottom = boxes[:, 1], boxes[:, 3]
    begins = starts_run(image)
    starts, index = np.flatnonzero(begins), np.cumsum(begins) - 1
    sizes = np.diff(starts, append=len(image))
    low = np.minimum.reduceat(top, starts)
    span = np.maximum.reduceat(bottom, starts) - low + 1
    usual = sums(index, bottom - top, len(starts)) / sizes + 1e-9
    bands = np.maximum(np.minimum(sizes // BOXES_PER_BAND, span // (3 * usual)), 1).astype(np.int64)
    before, scale, low = (np.cumsum(bands) - bands)[index], (bands / span)[index], low[index]
    return before + ((top - low) * scale).astype(np.int64), before + ((bottom - low) * scale).astype(np.int64)
