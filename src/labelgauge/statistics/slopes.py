"""Least-squares slopes, for many series at once."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats, Ints, ratio, sums
from labelgauge.statistics.student import t_p_value, t_quantile

FEWEST_DEGREES = 3


class Slopes(NamedTuple):
    value: Floats
    low: Floats
    high: Floats
    p: Floats
    points: Ints


def slopes(series: Ints, stratum: Ints, x: Floats, y: Floats, count: int) -> Slopes:
    """The slope of y on x in each of `count` series, whose strata each have a level of their own.

    No stratum may belong to two series. A series with too few points, or no spread in x, has no interval.
    The error is HC3, which holds where the scatter changes along x (MacKinnon and White,
    doi:10.1016/0304-4076(85)90158-7).
    """
    sizes, owner = np.bincount(stratum), np.zeros(stratum.max(initial=-1) + 1, np.int64)
    size, owner[stratum] = sizes[stratum], series
    x, y = (each - ratio(sums(stratum, each, 0), sizes)[stratum] for each in (x, y))
    spread = sums(series, x * x, count)
    spread[spread < 1e-12] = np.nan
    value = sums(series, x * y, count) / spread
    slack = 1 - 1 / size - x * x / spread[series]
    pull = x * (y - value[series] * x) / np.maximum(slack, 1e-9)
    points = np.bincount(series, minlength=count)
    freedom = points - np.bincount(owner[sizes > 0], minlength=count) - 1
    error = np.where(freedom >= FEWEST_DEGREES, np.sqrt(sums(series, pull**2, count)) / spread, np.nan)
    margin = t_quantile(0.95, freedom) * error
    return Slopes(value, value - margin, value + margin, t_p_value(ratio(value, error), freedom), points)
