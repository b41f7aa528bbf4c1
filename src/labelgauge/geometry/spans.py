"""The pixels of many shapes at once, as stretches down the columns of their images."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelgauge.arrays import Floats, Ints, ranges, starts_run, sums
from labelgauge.geometry.bitmap import BITS, Bitmap, set_bits

_SPANS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Spans:
    """One row per stretch of pixels, sorted by owner and start. Those of one owner do not overlap.

    As in COCO's run lengths, pixel (x, y) has the place x * height + y. Slices of a volume follow each other.
    """

    owner: Ints
    start: Ints
    stop: Ints

    @classmethod
    def empty(cls) -> "Spans":
        return cls(*np.zeros((3, 0), np.int64))

    @classmethod
    def of_lengths(cls, lengths: Ints, counts: Ints) -> "Spans":
        """From the run lengths of several masks, end to end, and how many each has."""
        firsts = np.cumsum(counts) - counts
        owner, nth = ranges(np.zeros_like(counts), counts // 2)
        places = np.concatenate([[0], np.cumsum(lengths)])
        rows, offset = firsts[owner] + 2 * nth + 1, places[firsts][owner]
        start, stop = places[rows] - offset, places[rows + 1] - offset
        some = stop > start
        return cls(owner, start, stop) if some.all() else cls(owner[some], start[some], stop[some])

    @classmethod
    def of_bitmaps(cls, bitmaps: Sequence[Bitmap], grids: Ints) -> "Spans":
        """From one or more bitmaps, with the width and height of each one's grid."""
        blocks, layouts = [], []
        for bitmap in bitmaps:
            *depth, rows, words = bitmap.words.shape
            changes = np.zeros(
                (*depth, rows + 1, words), np.uint64
            )  # where a pixel differs from the one above
            changes[..., 1:, :] = bitmap.words
            changes[..., :-1, :] ^= bitmap.words
            blocks.append(changes.reshape(-1))
            layouts.append((changes.size * BITS, rows + 1, words * BITS, *(0, *bitmap.origin)[-3:]))
        size, tall, wide, front, top, left = np.array(layouts).T
        bits, ends = set_bits(np.concatenate(blocks)), np.cumsum(size)
        owner = np.repeat(np.arange(len(bitmaps)), np.diff(bits.searchsorted(ends), prepend=0))
        row, x = np.divmod(bits - (ends - size)[owner], wide[owner])
        z, y = np.divmod(row, tall[owner])
        width, height = grids.T
        corner = (front * width + left * BITS) * height + top
        places = (z * width[owner] + x) * height[owner] + y + corner[owner]
        offset = owner * (places.max(initial=0) + 1)
        places = np.sort(places + offset) - offset
        return cls(owner[::2], places[::2], places[1::2])

    @classmethod
    def union(cls, pieces: Sequence["Spans"]) -> "Spans":
        """Join all that each owner has. The rows of the pieces may overlap, and be in any order."""
        owner = np.concatenate([piece.owner for piece in pieces])
        start = np.concatenate([piece.start for piece in pieces])
        stop = np.concatenate([piece.stop for piece in pieces])
        if not len(owner):
            return cls.empty()
        offset = owner * (stop.max() + 1)
        # Starts and stops can be sorted apart: a gap opens wherever as many have stopped as have started.
        opens, closes = np.sort(start + offset, kind="stable"), np.sort(stop + offset, kind="stable")
        gap = np.concatenate([[True], opens[1:] > closes[:-1], [True]])
        owner = np.sort(owner, kind="stable")[gap[:-1]]
        offset = owner * (stop.max() + 1)
        return cls(owner, opens[gap[:-1]] - offset, closes[gap[1:]] - offset)

    def given_to(self, owners: Ints) -> "Spans":
        """Each owner replaced by its entry in `owners`. Take the union to put the rows in order again."""
        return Spans(owners[self.owner], self.start, self.stop)

    def areas(self, owners: int) -> Floats:
        return sums(self.owner, self.stop - self.start, owners)

    def boxes(self, grids: Ints) -> Floats:
        """The box around each owner's pixels, or around their shadow in a volume; NaN if it has none."""
        boxes = np.full((len(grids), 4), np.nan)
        owner, column, top, bottom = self._by_column(grids[:, 1])
        x, firsts = column % grids[owner, 0], np.flatnonzero(starts_run(owner))
        lows = [np.minimum.reduceat(each, firsts) for each in (x, top)]
        highs = [np.maximum.reduceat(each, firsts) for each in (x + 1, bottom)]
        boxes[owner[firsts]] = np.column_stack(lows + highs)
        return boxes

    def bitmaps(self, heights: Ints) -> list[Bitmap]:
        """Each owner's pixels on a flat grid of some height."""
        owner, x, top, bottom = self._by_column(heights)
        word, bit, firsts = (
            x >> 6,
            np.uint64(1) << (x & 63).view(np.uint64),
            np.flatnonzero(starts_run(owner)),
        )
        y, left, rows, words = np.zeros((4, len(heights)), np.int64)
        some = owner[firsts]
        y[some], left[some] = np.minimum.reduceat(top, firsts), word[firsts]
        rows[some] = np.maximum.reduceat(bottom, firsts) - y[some]
        words[some] = np.maximum.reduceat(word, firsts) - left[some] + 1

        # Mark where each column switches on and off, and let the marks run down the rows.
        sizes = (rows + 1) * words
        starts, marks = np.cumsum(sizes) - sizes, np.zeros(sizes.sum(), np.uint64)
        across, wide = word + (starts - left - y * words)[owner], words[owner]
        np.add.at(marks, top * wide + across, bit)
        np.subtract.at(marks, bottom * wide + across, bit)
        return [
            Bitmap(np.add.accumulate(marks[start : start + tall * wide].reshape(tall, wide)), tuple(origin))
            for start, tall, wide, *origin in np.column_stack([starts, rows, words, y, left]).tolist()
        ]

    def shared(self, first: Ints, second: Ints) -> Floats:
        """How many pixels each pair of owners has in common. Both must be on the same grid."""
        shared = np.zeros(len(first))
        if not len(first) or not len(self.owner):
            return shared
        stride, switches, before = self._ramp
        # Only those spans of the first count that lie between the ends of the second.
        low = self.start[np.minimum(self.owner.searchsorted(second), len(self.owner) - 1)]
        high = self.stop[self.owner.searchsorted(second, "right") - 1]
        begin = switches.searchsorted(first * stride + low, "right") // 2
        end = np.maximum(begin, (switches.searchsorted(first * stride + high) + 1) // 2)
        blocks = np.flatnonzero(starts_run(np.cumsum(end - begin) // _SPANS_AT_ONCE)).tolist()
        shift = (second - first) * stride
        for block in map(slice, blocks, [*blocks[1:], None]):
            pair, rows = ranges(begin[block], end[block])
            moved = switches.reshape(-1, 2).take(rows, axis=0) + shift[block][pair, None]
            counts = np.interp(moved, switches, before)
            shared[block] = sums(pair, counts[:, 1] - counts[:, 0], len(begin[block]))
        return shared

    @cached_property
    def _ramp(self) -> tuple[float, Floats, Floats]:
        """All owners on one line, a stride apart: each start and stop, and how many pixels lie before it."""
        stride = float(self.stop.max() + 1)
        switches, before = np.empty((2, len(self.owner), 2))
        switches[:, 0], switches[:, 1] = self.start + self.owner * stride, self.stop + self.owner * stride
        before[:, 1] = np.cumsum(self.stop - self.start)
        before[:, 0] = before[:, 1] - (self.stop - self.start)
        return stride, switches.ravel(), before.ravel()

    def _by_column(self, heights: Ints) -> tuple[Ints, Ints, Ints, Ints]:
        """The owner, column, top and bottom of each span, cut where it goes on in the next column."""
        height = heights[self.owner]
        column, top = np.divmod(self.start, height)
        bottom = top + self.stop - self.start
        if (bottom <= height).all():
            return self.owner, column, top, bottom
        rows, nth = ranges(np.zeros_like(column), -(-bottom // height))
        passed = nth * height[rows]
        tops, bottoms = np.maximum(top[rows] - passed, 0), np.minimum(bottom[rows] - passed, height[rows])
        return self.owner[rows], column[rows] + nth, tops, bottoms
