"""Whether an excursion of a control chart, seen whole, is more than chance would give anywhere."""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Floats, Ints, ratio
from labelgauge.statistics.control_chart import FIRST_BASELINE, LEAST_SPREAD
from labelgauge.statistics.student import t_p_value, t_quantile

POINTS_PER_TEST = 4
"""A shift could have begun anywhere, but starts that lie this close are all but the same test."""


class Spans:
    """Statistics of any spans of some values."""

    def __init__(self, values: Floats) -> None:
        self._values = values
        self._sums, self._squares = _running(values), _running(values**2)

    def moments(self, starts: Ints, stops: Ints) -> tuple[Floats, Floats]:
        """The mean and the standard deviation."""
        count = stops - starts
        mean, square = ((each[stops] - each[starts]) / count for each in (self._sums, self._squares))
        return mean, np.sqrt(np.fmax(ratio((square - mean**2) * count, count - 1), LEAST_SPREAD**2))

    def likeness(self, starts: Ints, stops: Ints) -> Floats:
        """The correlation of neighbours by von Neumann's ratio, less one standard error; at least 0."""
        steps, count = _running(np.diff(self._values) ** 2), stops - starts
        variance = self.moments(starts, stops)[1] ** 2
        unlike = (steps[stops - 1] - steps[starts]) / (count - 1) / (2 * variance)
        return np.where(variance > 2 * LEAST_SPREAD**2, np.clip(1 - unlike - count**-0.5, 0, 0.95), 0)


class Shifts(NamedTuple):
    before: Floats
    size: Floats
    low: Floats
    high: Floats
    p: Floats
    """Bonferroni's, over all the points at which a shift might have begun."""
    peers_error: Floats
    """Before the shift."""


def judge_shifts(gap: Floats, peers: Floats, first: Ints, onset: Ints, stop: Ints, direction: Ints) -> Shifts:
    """Compare the gaps from each `onset` to its `stop` with those from `first` to the onset."""
    gaps, of_peers, count, earlier = Spans(gap), Spans(peers), stop - onset, onset - first
    (before, usual), (during, spread) = gaps.moments(first, onset), gaps.moments(onset, stop)
    peers_error, error_during = 1 - of_peers.moments(first, onset)[0], 1 - of_peers.moments(onset, stop)[0]
    hardness = (error_during + usual / 4) / (peers_error + usual / 4)
    beyond = np.minimum(direction * (during - before), direction * (during - before * hardness))

    usual, likeness = usual * np.maximum(hardness, 1), gaps.likeness(first, onset)
    variance = np.maximum(spread, usual) ** 2 / count + usual**2 / earlier
    error = np.sqrt(variance * (1 + likeness) / (1 - likeness))
    freedom = np.minimum(count + FIRST_BASELINE, earlier + count // 4).clip(max=100)
    p = t_p_value(np.maximum(beyond, 0) / error, freedom) * len(gap) / POINTS_PER_TEST
    size, margin = during - before, t_quantile(0.95, freedom) * error
    return Shifts(before, size, size - margin, size + margin, np.minimum(p, 1), peers_error)


def _running(values: Floats) -> Floats:
    return np.append(0, np.cumsum(values))
