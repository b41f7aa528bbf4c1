"""The one resampler: every figure again with each image, or group of images, left out.

A figure is a formula of summed counts, so leaving an image out is a subtraction. That takes one pass over
the counts, for any number of figures, and needs no random numbers.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group, ratio, sums
from labelgauge.statistics.estimate import SHARE, Estimate, Scale, Sparse

REST = -1
"""In place of an image: counts that belong to a figure's total, but are never left out."""


class Totals(NamedTuple):
    """A sum over all of a figure's rows, over each image's, and over all but each block's."""

    whole: Floats
    image: Floats
    without: Floats


class Jackknife:
    """Rows of counts, grouped into figures by some key columns."""

    def __init__(self, *keys: Array, image: Ints, block_of: Ints | None) -> None:
        """`block_of` gives each image's group, or is None where images are independent."""
        self.figure, self.member = group(*keys or [np.zeros(len(image), np.int64)])
        """Each row's figure; and one row of each figure, from which its keys can be read."""
        self._cell, cell_rows = group(self.figure, image)
        self._cell_figure, self._cell_image = self.figure[cell_rows], image[cell_rows]
        self._first_cells = self._cell_figure.searchsorted(np.arange(len(self.member)))
        self._grouped = block_of is not None
        if block_of is None:
            self._block, self._block_figure, self._block_name = (
                self._cell,
                self._cell_figure,
                self._cell_image,
            )
        else:
            block = np.append(block_of, REST)[image]
            self._block, block_rows = group(self.figure, block)
            self._block_figure, self._block_name = self.figure[block_rows], block[block_rows]

    @property
    def images(self) -> Ints:
        """How many images each figure has rows for."""
        return np.bincount(self._cell_figure[self._cell_image != REST], minlength=len(self.member))

    def totals(self, counts: Array) -> Totals:
        image = sums(self._cell, counts, len(self._cell_figure))
        whole = np.add.reduceat(image, self._first_cells)
        block = sums(self._block, counts, len(self._block_figure)) if self._grouped else image
        return Totals(whole, image, whole[self._block_figure] - block)

    def plus(self, totals: Totals, rest: Array) -> Totals:
        """Add to each figure a count that is never left out."""
        return Totals(totals.whole + rest, totals.image, totals.without + rest[self._block_figure])

    def products(self, label: Array, first: Array, second: Array) -> Totals:
        """Sums over classes of one count's total times another's: the chance term of alpha and kappa."""

        def within(owner: Ints, owners: int) -> tuple[Floats, Ints, Floats, Floats]:
            index, member = group(owner, label)
            firsts = sums(index, first, len(member))
            seconds = firsts if second is first else sums(index, second, len(member))
            return sums(owner[member], firsts * seconds, owners), index, firsts, seconds

        image = within(self._cell, len(self._cell_figure))[0]
        block = within(self._block, len(self._block_figure))[0] if self._grouped else image
        whole, index, firsts, seconds = within(self.figure, len(self.member))
        cross = sums(self._block, first * seconds[index] + second * firsts[index], len(block))
        return Totals(whole, image, whole[self._block_figure] - cross + block)

    def combine(
        self, formula: Callable[..., Floats], *totals: Totals, evidence: Totals, scale: Scale
    ) -> Estimate:
        """Apply a formula to some totals. Images count towards a figure where they have any `evidence`."""
        value = formula(*(each.whole for each in totals))
        images = Sparse(self._cell_figure, self._cell_image, formula(*(each.image for each in totals)))
        without = formula(*(each.without for each in totals))
        shifts = Sparse(self._block_figure, self._block_name, without - value[self._block_figure])
        telling = (evidence.without < evidence.whole[self._block_figure]) | (np.abs(shifts.value) > 1e-12)
        telling &= self._block_name != REST
        images = images.where((evidence.image > 0) & (self._cell_image != REST))
        return Estimate(value, images, shifts.where(telling), scale)

    def mean(self, total: Array, count: Array, scale: Scale = SHARE) -> Estimate:
        """One sum over another."""
        tops, bottoms = self.totals(total), self.totals(count)
        evidence = bottoms if scale == SHARE else Totals(*map(np.add, tops, bottoms))
        return self.combine(_quotient, tops, bottoms, evidence=evidence, scale=scale)

    def share(self, hits: Array, count: Array, *, trials: Array | None = None) -> Estimate:
        """A share of objects. `trials` counts the independent ones, where that is not `count`."""
        independent = sums(self.figure, count if trials is None else trials, len(self.member))
        return replace(self.mean(hits, count), trials=independent)

    def count(self, counts: Array) -> Estimate:
        """A plain sum, which describes the study and so has no interval."""
        totals = self.totals(counts)
        images = Sparse(self._cell_figure, self._cell_image, totals.image)
        return Estimate(totals.whole, images, images.take(np.zeros(0, np.int64)), Scale(0, np.inf))


def _quotient(top: Array, bottom: Array) -> Floats:
    return ratio(top, np.where(bottom > 1e-9, bottom, 0))  # a sum less all of itself may leave dust
