"""Figures with what is needed to know how sure they are."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, group, matches, ratio, sums
from labelgauge.statistics.student import t_quantile

FEWEST_BLOCKS = 3
"""Fewer images, or groups of images, give no interval."""


class Scale(NamedTuple):
    """The range that a figure can take."""

    low: float
    high: float


COEFFICIENT = Scale(-1, 1)
SHARE = Scale(0, 1)
POSITIVE = Scale(0, np.inf)
UNBOUNDED = Scale(-np.inf, np.inf)


class Sparse(NamedTuple):
    """Values of some figures at some images, or blocks. Sorted by figure."""

    figure: Ints
    at: Ints
    value: Floats

    def take(self, rows: Array) -> "Sparse":
        return Sparse(self.figure[rows], self.at[rows], self.value[rows])

    def where(self, wanted: Bools) -> "Sparse":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def sizes(self, figures: int) -> Ints:
        return np.diff(self.figure.searchsorted(np.arange(figures + 1)))

    def reduce(self, how: np.ufunc, figures: int) -> Floats:
        """Fold each figure's values into one; NaN where it has none."""
        sizes, folded = self.sizes(figures), np.full(figures, np.nan)
        folded[sizes > 0] = how.reduceat(self.value, (np.cumsum(sizes) - sizes)[sizes > 0], dtype=np.float64)
        return folded

    def total(self) -> "Sparse":
        """Add up the values of one figure at one place."""
        index, member = group(self.figure, self.at)
        return Sparse(self.figure[member], self.at[member], sums(index, self.value, len(member)))


@dataclass(frozen=True, eq=False)
class Estimate:
    """One statistic for many figures at once, such as each pair of raters."""

    value: Floats
    images: Sparse
    """Each figure on each image alone that has evidence for it."""
    shifts: Sparse
    """How far each figure moves when a block is left out. A block is an image, or a group of images."""
    scale: Scale
    trials: Floats | None = None
    """How many objects a share rests on. Its interval is at least as wide as if they were independent."""

    def __len__(self) -> int:
        return len(self.value)

    @cached_property
    def blocks(self) -> Ints:
        """How many have evidence for each figure. Empty ones may shift it, but add no certainty."""
        blocks: Ints = np.minimum(self.shifts.sizes(len(self)), self.images.sizes(len(self)))
        return blocks

    @cached_property
    def error(self) -> Floats:
        """The jackknife standard error."""
        squares = self.shifts._replace(value=self.shifts.value**2).reduce(np.add, len(self))
        variance = squares * ratio(self.blocks - 1, self.blocks)
        return np.where(self.blocks >= FEWEST_BLOCKS, np.sqrt(variance), np.nan)

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        low, high = interval(self.value, self.error, self.blocks, self.scale, level)
        if self.trials is None:
            return low, high
        floor, ceiling = wilson(self.value, self.trials, level)
        return np.minimum(low, np.fmin(floor, self.value)), np.maximum(high, np.fmax(ceiling, self.value))

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The paired difference of two estimates of the same figures."""
        images = _joined(self.images, other.images)
        index, member = group(images.figure, images.at)
        alone = np.where(np.bincount(index, minlength=len(member)) == 2, 0, np.nan)
        images = images.total()
        return Estimate(
            self.value - other.value,
            images._replace(value=images.value + alone),
            _joined(self.shifts, other.shifts).total(),
            UNBOUNDED,
        )

    def mean(self, into: Ints, count: int) -> "Estimate":
        """Plain means of the defined figures: figure n goes into mean `into[n]`, of `count`."""
        defined = np.isfinite(self.value)
        total, size = sums(into[defined], self.value[defined], count), sums(into[defined], None, count)
        value = ratio(total, size)

        shifts = self.shifts.where(defined[self.shifts.figure])
        vanishes = np.isnan(shifts.value)  # a figure that rests on this block alone drops out of the mean
        moved = Sparse(
            into[shifts.figure], shifts.at, np.where(vanishes, -self.value[shifts.figure], shifts.value)
        )
        change, lost = moved.total(), moved._replace(value=vanishes * 1.0).total().value
        without = ratio(total[change.figure] + change.value, size[change.figure] - lost)

        images = Sparse(into[self.images.figure], self.images.at, np.nan_to_num(self.images.value))
        image_total, image_size = (
            images.total(),
            images._replace(value=np.isfinite(self.images.value) * 1.0).total(),
        )
        return Estimate(
            value,
            image_total._replace(value=ratio(image_total.value, image_size.value)),
            change._replace(value=without - value[change.figure]),
            self.scale,
        )

    def select(self, figures: Ints) -> "Estimate":
        """Some figures, in the order given. One may be taken several times."""

        def selected(sparse: Sparse) -> Sparse:
            figure, rows = matches(figures, sparse.figure)
            return Sparse(figure, sparse.at[rows], sparse.value[rows])

        trials = None if self.trials is None else self.trials[figures]
        return Estimate(self.value[figures], selected(self.images), selected(self.shifts), self.scale, trials)

    def over_median(self) -> tuple["Estimate", Ints]:
        """Each figure over the median of all, and the one or two figures that make the median."""
        ranked = np.argsort(self.value, kind="stable")[: np.isfinite(self.value).sum()]
        middle = np.sort(ranked[max(len(ranked) - 1, 0) // 2 : len(ranked) // 2 + 1])
        base = self.select(middle).mean(np.zeros(len(middle), np.int64), 1)
        (median,) = base.value
        value = self.value / median
        bases = base.select(np.zeros(len(self), np.int64)).shifts
        shifts = _joined(self.shifts, bases._replace(value=bases.value * value[bases.figure])).total()
        images = self.images._replace(value=self.images.value / median)
        return replace(
            self,
            value=value,
            images=images,
            shifts=shifts._replace(value=shifts.value / median),
            scale=POSITIVE,
        ), middle


def interval(
    value: Array, error: Array, blocks: Array, scale: Scale, level: float = 0.95
) -> tuple[Floats, Floats]:
    """A t interval that also covers the one on the logit (or log) of the figure's scale.

    Near a bound errors are skewed away from it, which the second follows and the first does not.
    """
    margin = t_quantile(level, blocks - 1) * error
    low, high = value - margin, value + margin
    if scale != UNBOUNDED:
        above = np.maximum(value - scale.low, 0)
        share = np.minimum(above / (scale.high - scale.low), 1)
        factor = np.exp(np.minimum(np.nan_to_num(ratio(margin, above * (1 - share))), 50))
        low = np.minimum(low, scale.low + above / (share + (1 - share) * factor))
        high = np.maximum(high, scale.low + above / (share + (1 - share) / factor))
    return np.minimum(np.clip(low, *scale), value), np.maximum(np.clip(high, *scale), value)


def wilson(share: Array | float, trials: Array | float, level: float = 0.95) -> tuple[Floats, Floats]:
    """Wilson's interval for a share of independent trials (doi:10.1080/01621459.1927.10502953)."""
    share, squared = np.clip(share, 0, 1), float(t_quantile(level, 10**6)) ** 2
    centre = trials * share + squared / 2
    margin = np.sqrt(squared * (trials * share * (1 - share) + squared / 4))
    return np.clip((centre - margin) / (trials + squared), 0, 1), np.clip(
        (centre + margin) / (trials + squared), 0, 1
    )


def _joined(plus: Sparse, minus: Sparse) -> Sparse:
    figure, at = np.concatenate([plus.figure, minus.figure]), np.concatenate([plus.at, minus.at])
    return Sparse(figure, at, np.concatenate([plus.value, -minus.value]))
