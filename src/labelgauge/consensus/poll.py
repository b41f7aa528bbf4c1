"""The votes on the pixels of one image. Only the words in which raters differ are ever unpacked."""

from dataclasses import replace

import numpy as np

from labelgauge.arrays import Array, Bools, Ints
from labelgauge.consensus.skills import ANY_CLASS, Masks, Weights, masks_by_class
from labelgauge.geometry.bitmap import BITS, Bitmap, Window, Words, frame, hull, stack_up, unpack
from labelgauge.study import Drawing

Rows = Ints | slice
AS_GOOD_AS_EQUAL = 1e-3
"""In votes, or in log odds."""


class Poll:
    """Every class and the background get a score: their votes, or STAPLE's log odds. The highest wins.

    Arrays have a row of pixels for each disputed word. A rater has no say where their mask is void.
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
        self._words = self._disputed != 0
        self._row = np.cumsum(self._words, dtype=np.int32).reshape(self._words.shape) - 1
        self._shape = (np.count_nonzero(self._words), BITS)
        self._judging = None
        if any(self._voids):
            self._judging = ~_pixels(stack_up(self._voids, self._grid)[:, self._words])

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

    def _votes(self, label: int) -> tuple[Rows, Bools]:
        """The rows in a class's window, and each rater's votes there."""
        masks = self.by_class[label]
        words = self._words[window := _window(masks)]
        votes = _pixels(stack_up(masks, window)[:, words])
        rows = slice(None) if votes.shape[1:] == self._shape else self._row[window][words]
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
        disputed, rows = self._disputed[window], self._words[window]
        words = np.bitwise_and.reduce(stack_up(masks if all(masks) else [None], window)) & ~disputed
        words[rows] |= np.packbits(won, bitorder="little").view("<u8") & disputed[rows]
        return Bitmap.at(window, words).trim()


def _window(masks: Masks) -> Window:
    return hull(mask.window for mask in masks if mask)


def _pixels(words: Words) -> Bools:
    return unpack(words[..., None])


def _count(votes: Bools) -> Array:
    return np.asarray(votes.sum(axis=0, dtype=np.int16))
