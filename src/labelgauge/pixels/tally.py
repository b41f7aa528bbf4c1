"""The kernel: every confusion table of one class on one image."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import Bitmap, Window, Words, extent, hull, inside, on_grid, popcount, widen
from labelgauge.geometry.morphology import edge, reach_of
from labelgauge.pixels.comparisons import Panel
from labelgauge.pixels.ring import rings

WORDS_AT_ONCE = 1 << 17


class Ground(NamedTuple):
    """The grid of an image, and the part of it that is judged."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    left_out: Bitmap | None
    pixels: int

    def judged(self, window: Window) -> Words:
        row = on_grid(window, self.shape)
        return (
            np.broadcast_to(row, extent(window))
            if self.left_out is None
            else row & ~self.left_out.within(window)
        )


class Tally(NamedTuple):
    tables: Ints
    """tp, fn, fp and tn along the last axis, for each table, in the whole image and each ring."""
    areas: Ints
    """Of each labelling."""
    edge: int
    density: float


def stack_up(masks: Sequence[Bitmap | None], window: Window) -> Words:
    """Masks as the rows of one array."""
    stack = np.zeros((len(masks), *extent(window)), np.uint64)
    for row, mask in zip(stack, masks, strict=True):
        if mask is not None:
            row[inside(mask.window, window)] = mask.words
    return stack


def tally(
    masks: Sequence[Bitmap | None], panel: Panel, ground: Ground, radii: Sequence[int], *, diagonal: bool
) -> Tally:
    """Count the tables of a panel, inside the window that its masks and their ring take up."""
    drawn = [mask.window for mask in masks if mask is not None]
    if not drawn:
        tables = np.zeros((len(panel.first), 1 + len(radii), 4), np.int64)
        tables[:, 0, 3] = ground.pixels
        return Tally(tables, np.zeros(len(masks), np.int64), 0, 0.0)
    window = widen(hull(drawn), reach_of(radii[-1], ground.spacing), ground.shape)
    stack = stack_up(masks, window)
    union, common = np.bitwise_or.reduce(stack), np.bitwise_and.reduce(stack)
    outline = edge(union, diagonal=diagonal)
    regions = np.stack([ground.judged(window), *rings(outline, radii, ground.spacing)])
    regions[1:] &= regions[0]
    regions, common = regions.reshape(len(regions), -1), common.reshape(-1)

    # Most words are the same in every mask. Count those once, and compare the masks only on the others.
    contested = np.flatnonzero(union.reshape(-1) != common)
    rows = panel.extended(stack.reshape(len(stack), -1).take(contested, axis=1) & ~common[contested])
    agreed = popcount(regions & common)
    areas, both = _overlaps(rows, panel, regions.take(contested, axis=1))
    sizes = np.array([ground.pixels, *popcount(regions[1:])])
    tp, fn, fp = agreed + both, areas[panel.first] - both, areas[panel.second] - both
    return Tally(
        np.stack([tp, fn, fp, sizes - tp - fn - fp], axis=-1),
        areas[: len(masks), 0] + agreed[0],
        int(popcount(outline.reshape(-1) & regions[0])),
        int(popcount(union.reshape(-1))) / math.prod(ground.shape),
    )


def _overlaps(rows: Words, panel: Panel, regions: Words) -> tuple[Ints, Ints]:
    """The pixels of each row, and of each table's two rows together, in each region.

    A ring holds most of them, so it is quicker to count those that it lacks. The last row is the union.
    """
    rows = rows & regions[0]
    counts = [whole := _together(rows, panel)]
    for ring in regions[1:]:
        words = np.flatnonzero(rows[-1] & ~ring)
        counts.append(whole - _together(rows.take(words, axis=1) & ~ring[words], panel))
    stacked = np.stack(counts, axis=1)
    return stacked[: len(rows)], stacked[len(rows) :]


def _together(rows: Words, panel: Panel) -> Ints:
    """The pixels of each row, followed by those that each table's two rows share."""
    both = np.zeros(len(panel.first), np.int64)
    step = max(WORDS_AT_ONCE // 4 // len(panel.first), 64)
    for start in range(0, rows.shape[1], step):
        part = rows[:, start : start + step]
        shared = part[panel.first]
        shared &= part[panel.second]
        both += popcount(shared)
    return np.concatenate([popcount(rows), both])
