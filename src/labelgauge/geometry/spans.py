"""The pixels of many shapes at once, as stretches down the columns of their images."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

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

    def bitmaps(self, owners: int, height: int) -> list[Bitmap]:
        """Each owner's pixels on a flat grid."""
        owner, x, top, bottom = self._by_column(np.full(owners, height))
        word, bit = x >> 6, np.uint64(1) << (x & 63).astype(np.uint64)
        bitmaps = []
        for first, last in pairwise(owner.searchsorted(np.arange(owners + 1)).tolist()):
            if first == last:
                bitmaps.append(Bitmap(np.zeros((0, 0), np.uint64), (0, 0)))
                continue
            tops, bottoms = top[first:last], bottom[first:last]
            y, left = int(tops.min()), int(word[first])
            rows, words = int(bottoms.max()) - y, int(word[last - 1]) - left + 1
            # Mark where each column switches on and off, and let the marks run down the rows.
            marks = np.zeros((rows + 1) * words, np.uint64)
            across = word[first:last] - (left + y * words)
            np.add.at(marks, tops * words + across, bit[first:last])
            np.subtract.at(marks, bottoms * words + across, bit[first:last])
            bitmaps.append(Bitmap(np.add.accumulate(marks.reshape(-1, words)[:-1]), (y, left)))
        return bitmaps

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
