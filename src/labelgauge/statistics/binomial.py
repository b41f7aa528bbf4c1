"""The exact interval of a share, without the third of a second that SciPy takes to import."""

import math
from dataclasses import dataclass

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group
from labelgauge.statistics.estimate import Estimate, wilson


def clopper_pearson(hits: Array, trials: Array, level: float = 0.95) -> tuple[Floats, Floats]:
    """The exact interval of a share of independent trials (doi:10.1093/biomet/26.4.404). NaN without any.

    >>> [round(float(end[0]), 4) for end in clopper_pearson(np.array([42]), np.array([50]))]
    [0.7089, 0.9283]
    """
    counts = np.rint([np.concatenate([hits, trials - hits]), np.tile(trials, 2)]).astype(np.int64)
    index, member = group(*counts)
    hits, trials = counts[:, member]
    lowest = np.where(trials > 0, 0.0, np.nan)
    lowest[hits > 0] = _lowest_share(hits[hits > 0], trials[hits > 0], level)
    low, missed = lowest[index].reshape(2, -1)
    return low, 1 - missed


def _lowest_share(hits: Ints, trials: Ints, level: float) -> Floats:
    """The share at which so many hits or more are only just likely enough, by Newton's method."""
    misses = trials - hits
    ways = np.array(
        [
            math.lgamma(hit + miss + 1) - math.lgamma(hit + 1) - math.lgamma(miss + 1)
            for hit, miss in zip(hits.tolist(), misses.tolist(), strict=True)
        ]
    )
    further = np.arange(30 + 10 * math.isqrt(np.minimum(hits, misses).max(initial=0)))  # the rest is dust
    steps = np.maximum(misses[:, None] - further, 0) / (hits[:, None] + further + 1)
    share = wilson(hits / trials, trials, level)[0]
    odds = share / (1 - share)
    for _ in range(8):
        tail = 1 + np.cumprod(steps * odds[:, None], axis=1).sum(axis=1)  # in chances of exactly so many
        excess = ways + hits * np.log(odds) - trials * np.log1p(odds) + np.log(tail / ((1 - level) / 2))
        odds = odds * np.exp(-excess * tail * (1 + odds) / hits)
    return np.asarray(odds / (1 + odds))


@dataclass(frozen=True, eq=False)
class ExactShare(Estimate):
    """A share of images. Where they come in groups, its interval also covers the jackknife's."""

    grouped: bool = False

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        assert self.trials is not None
        low, high = clopper_pearson(np.nan_to_num(self.value) * self.trials, self.trials, level)
        if not self.grouped:
            return low, high
        floor, ceiling = super().interval(level)
        return np.minimum(low, floor), np.maximum(high, ceiling)
