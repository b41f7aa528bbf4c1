"""The kernel: every confusion table of each layer."""

import numpy as np

from labelgauge.arrays import Ints
from labelgauge.geometry.bitmap import Words, popcounts
from labelgauge.pixels.comparisons import Panel
from labelgauge.pixels.marks import WORDS_AT_ONCE, Marks


def tally(marks: Marks) -> tuple[Ints, Ints]:
    """For each layer: tp, fn, fp and tn of each table, in the whole image and each ring; and the areas."""
    panel, words = marks.panel, marks.words
    union, common = np.bitwise_or.reduce(words), np.bitwise_and.reduce(words)
    agreed = popcounts(np.vstack([common, marks.rings & common]), marks.bounds).T[:, None]

    # Most words are the same in every mask. Count those once, and compare the masks only on the others.
    contested = np.flatnonzero(union != common)
    rows = panel.extended(words.take(contested, axis=1) & ~common[contested])
    areas, both = _overlaps(
        rows, panel, marks.rings.take(contested, axis=1), contested.searchsorted(marks.bounds)
    )
    pixels = np.array([scene.ground.pixels for scene in marks.scenes])[marks.scene]
    sizes = np.column_stack([pixels, marks.ring_sizes])[:, None]
    tp, fn, fp = agreed + both, areas[:, panel.first] - both, areas[:, panel.second] - both
    return np.stack([tp, fn, fp, sizes - tp - fn - fp], axis=-1), (areas + agreed)[:, : len(words), 0]


def _overlaps(rows: Words, panel: Panel, rings: Words, bounds: Ints) -> tuple[Ints, Ints]:
    """For each layer, the pixels of each row, and of each table's two rows together, in each region.

    A ring holds most of them, so it is quicker to count those that it lacks. The last row is the union.
    """
    counts = [whole := _together(rows, panel, bounds)]
    for ring in rings:
        words = np.flatnonzero(rows[-1] & ~ring)
        counts.append(
            whole - _together(rows.take(words, axis=1) & ~ring[words], panel, words.searchsorted(bounds))
        )
    stacked = np.stack(counts).T
    return stacked[:, : len(rows)], stacked[:, len(rows) :]


def _together(rows: Words, panel: Panel, bounds: Ints) -> Ints:
    """The pixels of each row, followed by those that each table's two rows share; for each layer."""
    both = np.zeros((len(panel.first), len(bounds) - 1), np.int64)
    step = max(WORDS_AT_ONCE // 4 // len(panel.first), 64)
    for start in range(0, rows.shape[1], step):
        part = rows[:, start : start + step]
        shared = part[panel.first]
        shared &= part[panel.second]
        first, last = bounds.searchsorted(start, "right") - 1, bounds.searchsorted(start + part.shape[1])
        both[:, first:last] += popcounts(shared, (bounds[first : last + 1] - start).clip(0, part.shape[1]))
    return np.concatenate([popcounts(rows, bounds), both])
