"""The votes on the pixels of one image. Only those on which raters differ are ever unpacked."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Bools, Ints, ranges
from labelgauge.consensus.skills import ANY_CLASS, Masks, Weights, masks_by_class
from labelgauge.geometry.bitmap import Bitmap, Window, frame, hull, set_bits, stack_up
from labelgauge.study import Drawing

Rows = Ints | slice
AS_GOOD_AS_EQUAL = 1e-3
"""In votes, or in log odds."""


class _Disputed(NamedTuple):
    """The disputed pixels in a window: which of all they are, and where they lie in it."""

    window: Window
    rows: Rows
    byte: Ints
    bit: Array

    def votes(self, masks: Masks) -> Bools:
        packed = stack_up(masks, self.window).view(np.uint8).reshape(len(masks), -1)
        votes: Bools = packed.take(self.byte, axis=1) & self.bit > 0
        return votes


class Poll:
    """Every class and the background get a score: their votes, or STAPLE's log odds. The highest wins.

    Arrays have a value for each disputed pixel. A rater has no say where their mask is void.
    """

    def __init__(self, drawings: dict[int, Drawing], *, quorum: int | None, weights: Weights | None) -> None:
        """`drawings` has one for each rater, by their number."""
        self._drawings, self._quorum, self._weights = drawings, quorum, weights
        self.by_class = masks_by_class(list(drawings.values()))
        self._voids = [each.void for each in drawings.values()]
        shape = next(iter(drawings.values())).shape
        self._disputed, self._grid = Bitmap.blank(shape).words, frame(shape)
        for masks in filter(any, (self._voids, *self.by_class.values())):
            stack = stack_up(masks, window := _window(masks))
            self._disputed[window] |= np.bitwise_or.reduce(stack) ^ np.bitwise_and.reduce(stack)
        counts = np.bitwise_count(self._disputed)
        self._ends = np.cumsum(counts, dtype=np.int32).reshape(counts.shape)
        self._shape, self._found = (int(self._ends.flat[-1]),), dict[object, _Disputed]()
        self._judging = ~self._within(self._grid).votes(self._voids) if any(self._voids) else None

    def decide(self) -> tuple[Drawing, Bitmap | None]:
        """The merged drawing, and the part of its void that is a tie."""
        raters = len(self._drawings)
        judges = np.full(self._shape, raters, np.int16) if self._judging is None else _count(self._judging)
        best, markers = self._background(judges)
        enough = (
            np.zeros_like(best) if self._weights else best.copy() if self._quorum else judges / np.float32(2)
        )
        winner, tied = np.full(self._shape, ANY_CLASS, np.int32), np.zeros(self._shape, bool)
        spare_votes, outright = -markers, {}
        for label in sorted(self.by_class.keys() - {ANY_CLASS}):
            rows, votes = self._votes(label)
            given, leading = _count(votes), best[rows]
            score = np.where(given > 0, self._score(label, rows, votes), np.float32(-np.inf))
            ahead = score > leading + AS_GOOD_AS_EQUAL
            winner[rows] = np.where(ahead, label, winner[rows])
            tied[rows] = (tied[rows] | (score >= leading - AS_GOOD_AS_EQUAL)) & ~ahead
            best[rows] = np.maximum(leading, score)
            spare_votes[rows] += given
            outright[label] = rows, score > enough[rows] + AS_GOOD_AS_EQUAL

        # Where a rater let classes overlap, each one that has enough votes of its own keeps the pixel.
        void, overlapping = 2 * judges < raters, spare_votes > 0
        winner[tied], classes = ANY_CLASS, {}
        for label, (rows, won) in outright.items():
            won = (won & overlapping[rows]) | (winner[rows] == label)
            tied[rows] &= ~won
            if bitmap := self._with_agreed(
                self.by_class[label], won & ~void[rows], _window(self.by_class[label])
            ):
                classes[label] = bitmap
        ties = self._with_agreed([None], tied & ~void, self._grid)
        model = max(self._drawings.values(), key=lambda each: each.spacing is not None)
        return replace(
            model, classes=classes, void=self._with_agreed(self._voids, tied | void, self._grid)
        ), ties

    def _background(self, judges: Array) -> tuple[Array, Array]:
        """The background's score, and how many raters marked each pixel with anything."""
        markers, score = np.zeros(self._shape, np.int16), np.zeros(self._shape, np.float32)
        if self.by_class:
            rows, votes = self._votes(ANY_CLASS)
            markers[rows] = _count(votes)
            if self._weights:
                label = ANY_CLASS if ANY_CLASS in self._weights.start else max(self.by_class)
                score[rows] = -self._score(label, rows, votes)
            else:
                score[:] = np.minimum(judges, self._quorum) - 0.5 if self._quorum else judges - markers
        return score, markers

    def _within(self, window: Window) -> _Disputed:
        if (key := str(window)) not in self._found:
            words = self._disputed[window]
            places = set_bits(words)
            rows: Rows = slice(None)
            if len(places) < self._shape[0]:
                ends = self._ends[window][words != 0]
                rows = ranges(ends - np.bitwise_count(words[words != 0]), ends)[1]
            self._found[key] = _Disputed(window, rows, places >> 3, (1 << (places & 7)).astype(np.uint8))
        return self._found[key]

    def _votes(self, label: int) -> tuple[Rows, Bools]:
        """The rows in a class's window, and each rater's votes there."""
        masks = self.by_class[label]
        disputed = self._within(_window(masks))
        rows, votes = disputed.rows, disputed.votes(masks)
        return rows, votes if self._judging is None else votes & self._judging[:, rows]

    def _score(self, label: int, rows: Rows, votes: Bools) -> Array:
        if self._weights is None:
            return _count(votes).astype(np.float32)
        score = np.full(votes.shape[1:], self._weights.start.get(label, 0), np.float32)
        for seat, rater in enumerate(self._drawings):
            no, yes = self._weights.votes.get((label, rater), np.array([-1, 1])).astype(np.float32)
            score += no if self._judging is None else no * self._judging[seat, rows]
            score += (yes - no) * votes[seat]
        return score

    def _with_agreed(self, masks: Masks, won: Bools, window: Window) -> Bitmap | None:
        """The undisputed pixels of some masks, and the disputed ones that were won in a window's rows."""
        if not (all(masks) or won.any()):
            return None
        words = (
            np.bitwise_and.reduce(stack_up(masks if all(masks) else [None], window)) & ~self._disputed[window]
        )
        _, _, byte, bit = self._within(window)
        np.add.at(words.view(np.uint8).reshape(-1), byte[won], bit[won])
        return Bitmap.at(window, words).trim()


def _window(masks: Masks) -> Window:
    return hull(mask.window for mask in masks if mask)


def _count(votes: Bools) -> Array:
    return np.asarray(votes.sum(axis=0, dtype=np.int16))
