"""A control chart for each rater, and what its alarms mean."""

from functools import cached_property
from typing import Any

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group, objects, starts_run, sums
from labelgauge.inference.periods import Timeline, as_text
from labelgauge.inference.scores import LEVEL, Scores
from labelgauge.statistics.control_chart import FIRST_BASELINE, Alarm, Chart, control_chart
from labelgauge.statistics.shifts import Spans, judge_shifts
from labelgauge.table import Table


class Drift:
    """The charts of a study. Nothing is worked out until a table is asked for."""

    def __init__(self, scores: Scores, timeline: Timeline) -> None:
        self._study, self._timeline = timeline.study, timeline
        self._score, self._has_peers = scores.name, scores.has_peers
        points = scores.table.assign(partner=scores.table["rater"]) if scores.pairs is None else scores.pairs
        series = group(points["rater"], points["partner"])[0]
        self._unordered, self._long = points.assign(series=series), np.bincount(series) > FIRST_BASELINE

    @property
    def possible(self) -> bool:
        return bool(self._long.any())

    @cached_property
    def points(self) -> Table:
        """Each charted image of each rater, in order of their work."""
        points = self._unordered
        time = self._timeline.finished(points["image"], points["rater"])[0]
        if (points["partner"] != points["rater"]).any():
            time = np.fmax(time, self._timeline.finished(points["image"], points["partner"])[0])
        order, since = _in_order(points["series"], points["image"], time)
        charted = self._long[points["series"][order]]
        return points.assign(time=time).take(order[charted]).assign(since=since[charted])

    @cached_property
    def chart(self) -> Chart:
        return control_chart(self.points["series"], self.points["own"], self.points["peers"])

    @cached_property
    def _alarms(self) -> list[Alarm]:
        return list(self.chart.alarms())

    @cached_property
    def _values(self) -> Floats:
        values: Floats = self.points["own"] - self.points["peers"]
        return values

    def table(self) -> Table:
        """Every point of every chart."""
        chart, series, points = self.chart, self.chart.series, self.points
        judged, alarm = series.position >= FIRST_BASELINE, np.zeros(len(points), bool)
        alarm[[each.at for each in self._alarms]] = True
        return Table(
            {
                **{name: own[series.index] for name, own in self._names(series.starts).items()},
                "position": series.position + 1,
                "image": self._study.images[points["image"]],
                "time": as_text(points["time"]),
                "value": self._values,
                "ewma": chart.average,
                "centre": chart.centre,
                "lower": np.where(judged, chart.lower, np.nan),
                "upper": np.where(judged, chart.upper, np.nan),
                "baseline_images": series.size[series.settled],
                "alarm": alarm,
            }
        )

    def alarm_table(self) -> Table:
        """What was known when each alarm went off, which later images do not change."""
        first, onset, at, _, direction = np.array(self._alarms, np.int64).reshape(-1, 5).T
        baseline_images = self.chart.series.size[self.chart.series.settled[at]]
        spans = Spans(self._values)
        baseline, spread = spans.moments(first, first + baseline_images)
        size = spans.moments(onset, at + 1)[0] - baseline
        table = Table(
            {
                **self._names(at),
                "image": self._study.images[self.points["image"][at]],
                "time": as_text(self.points["time"][at]),
                "direction": objects(["down", "up"])[(direction > 0) * 1],
                **self._beginning(onset),
                "size": size,
                "size_in_sd": size / spread,
                "baseline": baseline,
                "baseline_images": baseline_images,
            }
        )
        return table.assign(reading=objects([self._reading(row) for row in table]))

    def shift_table(self) -> Table:
        """The excursions that, seen whole, are too large for chance anywhere in the study's charts."""
        first, onset, at, stop, direction = np.array(self._alarms, np.int64).reshape(-1, 5).T
        shifts = judge_shifts(self._values, self.points["peers"], first, onset, stop, direction)
        series = self.chart.series
        # Peers who hardly ever err cannot show that images got harder for a rater who often does.
        sensitive = (4 * shifts.peers_error >= -shifts.before) | (shifts.size < 4 * shifts.before)
        return Table(
            {
                **self._names(at),
                "direction": objects(["down", "up"])[(direction > 0) * 1],
                **self._beginning(onset),
                "to_image": self._study.images[self.points["image"][stop - 1]],
                "ongoing": stop == series.stops[series.index[at]],
                "images": stop - onset,
                "share_of_images": (stop - onset) / (series.stops - series.starts)[series.index[at]],
                **{name: getattr(shifts, name) for name in ("before", "size", "low", "high", "p")},
                "hard_images_ruled_out": self._has_peers & sensitive,
            }
        ).take(shifts.p < LEVEL)

    def _names(self, rows: Ints) -> dict[str, Array]:
        pairs = zip(self.points["rater"][rows].tolist(), self.points["partner"][rows].tolist(), strict=True)
        raters = [tuple(self._study.raters[n] for n in dict.fromkeys(pair)) for pair in pairs]
        return {
            "rater": objects([" and ".join(each) for each in raters]),
            "raters": objects(raters),
            "order": objects(["name", "time"])[np.isfinite(self.points["since"][rows]) * 1],
            "score": np.full(len(rows), self._score, object),
        }

    def _beginning(self, onset: Ints) -> dict[str, Array]:
        return {
            "from_image": self._study.images[self.points["image"][onset]],
            "from_time": as_text(self.points["since"][onset]),
        }

    def _reading(self, row: dict[str, Any]) -> str:
        when = f"from {row['from_time']}" if row["from_time"] else "in order of name"
        sentences = [
            f"The agreement of {row['rater']} is {row['direction']} by {abs(row['size']):.2g}"
            f"{' beside that of the others' * self._has_peers} since {row['from_image']} ({when}), "
            f"against a baseline of the first {row['baseline_images']} images."
        ]
        if row["order"] == "name":
            sentences.append("Names may not follow the order of the work.")
        if not self._has_peers:
            sentences.append("With no peers to compare with, it may be the images that changed.")
        return " ".join([*sentences, "Look before you judge: steady work also raises an alarm now and then."])


def _in_order(series: Ints, image: Ints, time: Floats) -> tuple[Ints, Floats]:
    """Sort each series by time, or by name unless most of it has times of its own. Also gives the times used.

    An image without a time, such as one on which nothing was drawn, follows the one before it by name.
    """
    order = group(series, image)[1]
    series, time = series[order], time[order]
    if not (known := np.isfinite(time)).any():
        return order, time
    last = np.maximum.accumulate(np.arange(len(time)) * (known | starts_run(series)))
    earliest = np.fmin.reduceat(time, np.flatnonzero(starts_run(series)))
    time = np.fmax(time[last], earliest[series])
    by_time = np.lexsort((time, series))
    timed = (2 * sums(series, starts_run(time[by_time]), 0) > np.bincount(series))[series]
    timed &= np.isfinite(time)
    return np.where(timed, order[by_time], order), np.where(timed, time[by_time], np.nan)
