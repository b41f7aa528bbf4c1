"""Tests of significance, each with a 95% interval on what it tests."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from labelgauge.arrays import Floats
from labelgauge.errors import InputError
from labelgauge.statistics.estimate import FEWEST_BLOCKS
from labelgauge.statistics.student import t_p_value, t_quantile

_DUST = 1e-12


class Outcome(NamedTuple):
    """What a test found. Too few values, or none that vary, leave the interval and p as NaN."""

    value: float
    low: float
    high: float
    p: float
    """Two-sided."""
    n_first: int
    n_second: int
    first_mean: float
    second_mean: float
    n_first_higher: int | None = None
    n_second_higher: int | None = None
    """In a paired test, how many of the pairs each side wins."""


class Moments(NamedTuple):
    n: int
    mean: float
    squares: float
    """The sum of the squared distances from the mean."""

    @classmethod
    def of(cls, values: Floats) -> "Moments":
        return cls(len(values), _mean(values), float(((values - _mean(values)) ** 2).sum()))

    def without(self, part: "Moments") -> "Moments":
        if not (n := self.n - part.n):
            return Moments(0, math.nan, 0.0)
        mean = self.mean + (self.mean - part.mean) * part.n / n
        between = (part.mean - mean) ** 2 * part.n * n / self.n
        return Moments(n, mean, max(self.squares - part.squares - between, 0))


def difference(
    first: ArrayLike, second: ArrayLike, *, paired: bool, equal_variances: bool = False
) -> Outcome:
    """The mean of `first` less that of `second`, by the paired t-test or by Welch's. NaNs are left out.

    With `equal_variances`, the unpaired test is Student's.
    Welch, Biometrika 34, 1947 (doi:10.1093/biomet/34.1-2.28).

    >>> round(difference([0.9, 0.8, 0.7], [0.8, 0.6, 0.6], paired=True).p, 3)
    0.057
    """
    a, b = _defined(first, second, paired=paired)
    if not paired:
        return t_test(Moments.of(a), Moments.of(b), pooled=equal_variances)
    wins = {"n_first_higher": int((a > b + _DUST).sum()), "n_second_higher": int((b > a + _DUST).sum())}
    return t_test(Moments.of(a), Moments.of(b), Moments.of(a - b))._replace(**wins)


def t_test(first: Moments, second: Moments, gaps: Moments | None = None, *, pooled: bool = False) -> Outcome:
    """Welch's test; Student's, if variances are `pooled`; or the paired one, given the `gaps` in pairs."""
    from scipy.special import stdtrit

    value, described = first.mean - second.mean, (first.n, second.n, first.mean, second.mean)
    samples = [gaps] if gaps else [first, second]
    if min(first.n, second.n) < FEWEST_BLOCKS or sum(each.squares for each in samples) < _DUST**2:
        return Outcome(value, math.nan, math.nan, math.nan, *described)
    parts = [each.squares / (each.n - 1) / each.n for each in samples]
    error = math.sqrt(sum(parts))
    freedom = error**4 / sum(part**2 / (each.n - 1) for part, each in zip(parts, samples, strict=True))
    if pooled:
        freedom = first.n + second.n - 2
        error = math.sqrt((first.squares + second.squares) / freedom * (1 / first.n + 1 / second.n))
    margin, p = float(stdtrit(freedom, 0.975)) * error, float(t_p_value(value / error, freedom))
    return Outcome(value, value - margin, value + margin, p, *described)


def correlation(first: ArrayLike, second: ArrayLike) -> Outcome:
    """Pearson's r, with Fisher's interval and the p-value of r = 0. Pairs with a NaN are left out."""
    a, b = _defined(first, second, paired=True)
    described = len(a), len(b), _mean(a), _mean(b)
    if len(a) <= FEWEST_BLOCKS or min(a.std(), b.std()) < _DUST:
        return Outcome(math.nan, math.nan, math.nan, math.nan, *described)
    r = float(np.clip(np.corrcoef(a, b)[0, 1], _DUST - 1, 1 - _DUST))
    centre, margin = math.atanh(r), float(t_quantile(0.95, 10**6)) / math.sqrt(len(a) - 3)
    p = float(t_p_value(r * math.sqrt((len(a) - 2) / (1 - r * r)), len(a) - 2))
    return Outcome(r, math.tanh(centre - margin), math.tanh(centre + margin), p, *described)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's adjusted p-values (Scand. J. Statist. 6, 1979). NaN stays NaN, and is not counted as a test.

    >>> holm([0.01, 0.04, 0.03]).tolist()
    [0.03, 0.06, 0.06]
    """
    p = np.array(p_values, np.float64)
    ranked = np.argsort(p)[: np.isfinite(p).sum()]
    p[ranked] = np.minimum(np.maximum.accumulate(p[ranked] * np.arange(len(ranked), 0, -1)), 1)
    return p


def _defined(first: ArrayLike, second: ArrayLike, *, paired: bool) -> tuple[Floats, Floats]:
    a, b = np.asarray(first, np.float64), np.asarray(second, np.float64)
    if not paired:
        return a[np.isfinite(a)], b[np.isfinite(b)]
    if a.shape != b.shape:
        raise InputError(f"Paired samples must be of one length, but have {a.size} and {b.size} values.")
    both = np.isfinite(a) & np.isfinite(b)
    return a[both], b[both]


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else math.nan
