"""EWMA control charts (Roberts, doi:10.1080/00401706.1959.10489860) of one score less another.

Many series lie end to end. Past the first baseline, a point depends only on those before it, so a chart's
past stays as it is when the series grows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Bools, Floats, Ints, starts_run

WEIGHT = 0.1
"""Of the newest point in the moving average."""
FIRST_BASELINE, FULL_BASELINE = 15, 200
"""The baseline is a series' first points. It grows from the one number to the other..."""
LAG = 15
"""...but keeps this far behind, so that a shift is judged before it can get in."""
FALL, RISE = 2.5, 3.3
"""The limits, in standard errors. Most of the allowance for false alarms is spent on falls."""
BASELINE_DOUBT = 0.7
"""The share of its mean's variance that a baseline adds. An error there lasts, and costs only one alarm."""
CLIP = 2.0
"""No point counts for more than this many standard deviations, so one bad image is no alarm."""
LEAST_SPREAD = 1e-3
"""Stands in for the spread of a flawless baseline."""


class Baseline(NamedTuple):
    mean: Floats
    spread: Floats
    skew: Floats


class Alarm(NamedTuple):
    """Positions among all points."""

    first: int
    """Of the series."""
    onset: int
    """Where the shift most likely began."""
    at: int
    stop: int
    """Where the average was back at the centre, or the series ended."""
    direction: int


class Series:
    """Where each point stands in its series, each of which must be longer than the first baseline."""

    def __init__(self, series: Ints) -> None:
        starts = starts_run(series)
        self.starts, self.index = np.flatnonzero(starts), np.cumsum(starts) - 1
        self.stops = np.append(self.starts[1:], len(series))
        self.position = np.arange(len(series)) - self.starts[self.index]
        # Limits settle once the baseline is full, so they are worked out on the head of each series only.
        in_head = self.position <= FULL_BASELINE + LAG
        self.head, self.settled = np.flatnonzero(in_head), np.cumsum(in_head) - 1
        self._first = np.arange(len(self.head)) - self.position[self.head]
        self.size = np.clip(self.position[self.head] - LAG, FIRST_BASELINE, FULL_BASELINE)

    def baseline(self, values: Floats) -> Baseline:
        """For each point of the heads."""
        head, size = values[self.head], self.size
        running = (np.append(0, np.cumsum(head**power)) for power in (1, 2, 3))
        mean, square, cube = ((each[self._first + size] - each[self._first]) / size for each in running)
        spread = np.sqrt(np.maximum((square - mean**2) * size / (size - 1), LEAST_SPREAD**2))
        return Baseline(mean, spread, (cube - 3 * mean * square + 2 * mean**3) / spread**3)

    def smooth(self, values: Floats, baseline: Baseline) -> Floats:
        """The moving average, which starts from the first baseline's mean."""
        average = WEIGHT * values
        average[self.starts] += (1 - WEIGHT) * baseline.mean[self.settled[self.starts]]
        for step in 2 ** np.arange(8):  # each pass doubles the points summed; older ones weigh under 1e-11
            average[step:] += (1 - WEIGHT) ** step * average[:-step] * (self.position[step:] >= step)
        return average

    def error(self, baseline: Baseline) -> Floats:
        """Of the moving average less the baseline's mean, which is itself only an estimate."""
        error: Floats = baseline.spread * np.sqrt(WEIGHT / (2 - WEIGHT) + BASELINE_DOUBT / self.size)
        return error


@dataclass(frozen=True, eq=False)
class Chart:
    series: Series
    counted: Floats
    """Each difference, clipped."""
    average: Floats
    centre: Floats
    lower: Floats
    upper: Floats
    fell: Bools
    rose: Bools

    def alarms(self) -> Iterator[Alarm]:
        """One for each excursion: no other is raised until the average is back at the centre."""
        signals, stop = np.flatnonzero(self.fell | self.rose), 0
        while (next_signal := signals.searchsorted(stop)) < len(signals):
            at = int(signals[next_signal])
            direction, series = -1 if self.fell[at] else 1, self.series.index[at]
            first = int(self.series.starts[series])
            earliest = max(stop, first + FIRST_BASELINE // 2, at - FULL_BASELINE)
            excess = np.cumsum(direction * (self.counted[earliest : at + 1][::-1] - self.centre[at]))
            onset = at - int(np.argmax(excess / np.sqrt(np.arange(1, len(excess) + 1))))
            stop = self._return(at, int(self.series.stops[series]), direction)
            yield Alarm(first, onset, at, stop, direction)

    def _return(self, at: int, end: int, direction: int) -> int:
        for start in range(at + 1, end, 256):
            back = direction * (self.average[start : min(start + 256, end)] - self.centre[at]) <= 0
            if back.any():
                return start + int(back.argmax())
        return end


def control_chart(index: Ints, own: Floats, peers: Floats) -> Chart:
    """Chart `own - peers` for each run of equal values in `index`.

    Scores are at most 1. Where there are no peers, give them 0.
    """
    series, gap = Series(index), own - peers
    settled, raw = series.settled, series.baseline(gap)
    counted = np.clip(gap, (raw.mean - CLIP * raw.spread)[settled], (raw.mean + CLIP * raw.spread)[settled])
    usual, usual_own, usual_peers = map(series.baseline, (counted, own, peers))
    average = series.smooth(counted, usual)
    own_gain, peers_gain = (
        series.smooth(scores, base) - base.mean[settled]
        for scores, base in ((own, usual_own), (peers, usual_peers))
    )

    # Images on which the peers make twice their usual errors may double the gap, and its scatter.
    hardness = 1 - peers_gain / (1 - usual_peers.mean + usual.spread / 4)[settled]
    centre, widening = usual.mean[settled], np.maximum(hardness, 1)
    below, above = (_reach(series, usual, *side)[settled] * widening for side in ((FALL, -1), (RISE, 1)))
    lower = np.minimum(centre, centre * hardness) - below
    upper = np.maximum(centre, centre * hardness) + above

    # A gap has two ends. It is not this score's doing if the peers' clearly moved, and moved more.
    peers_rose = peers_gain > np.maximum(1.5 * series.error(usual_peers)[settled], -own_gain)
    own_rose = own_gain > np.maximum(2 * series.error(usual_own)[settled], -peers_gain)
    judged = series.position >= FIRST_BASELINE
    fell, rose = judged & (average < lower) & ~peers_rose, judged & (average > upper) & own_rose
    return Chart(series, counted, average, centre, lower, upper, fell, rose)


def _reach(series: Series, usual: Baseline, errors: float, direction: int) -> Floats:
    """How far off a limit lies. Cornish and Fisher's term moves it out on the side of a long tail."""
    skew = np.clip(direction * usual.skew, 0, 6) * (WEIGHT * (2 - WEIGHT)) ** 1.5 / (1 - (1 - WEIGHT) ** 3)
    reach: Floats = series.error(usual) * (errors + skew * (errors**2 - 1) / 6)
    return reach
