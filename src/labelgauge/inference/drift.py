"""A control chart for each rater, and what its alarms mean."""

from functools import cached_property
from typing import Any

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, group, objects, ratio, starts_run, sums
from labelgauge.inference.periods import Timeline, as_text
from labelgauge.inference.readings import LEVEL
from labelgauge.inference.scores import PAIR_BASIS, Agreement, Scores, pair_scores
from labelgauge.statistics.control_chart import FIRST_BASELINE, LEAST_SPREAD, Alarm, Chart, control_chart
from labelgauge.statistics.student import t_p_value, t_quantile
from labelgauge.table import Table


class Drift:
    """The charts of a study. `points` has each charted image of each rater, in order of their work."""

    def __init__(self, agreement: Agreement, scores: Scores, timeline: Timeline) -> None:
        self._study, self._has_peers = timeline.study, scores.has_peers
        self._of_pairs = scores.basis == PAIR_BASIS
        self._score = f"{scores.basis} ({agreement.metric})"
        points = (
            pair_scores(agreement) if self._of_pairs else scores.table.assign(partner=scores.table["rater"])
        )
        time = timeline.finished(points["image"], points["rater"])[0]
        if self._of_pairs:
            time = np.fmax(time, timeline.finished(points["image"], points["partner"])[0])
        self.points = _in_order(points.assign(series=group(points["rater"], points["partner"])[0], time=time))

    @cached_property
    def chart(self) -> Chart:
        return control_chart(self.points["series"], self.points["own"], self.points["peers"])

    @cached_property
    def _alarms(self) -> list[Alarm]:
        return list(self.chart.alarms())

    @cached_property
    def _values(self) -> Floats:
        values: Floats = self.points["own"] - self.points["peers"] + self._offset
        return values

    @property
    def _offset(self) -> float:
        """Undoes the constant that stands in for peers."""
        return 0.0 if self._has_peers else 1.0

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
                "ewma": chart.average + self._offset,
                "centre": chart.centre + self._offset,
                "lower": np.where(judged, chart.lower + self._offset, np.nan),
                "upper": np.where(judged, chart.upper + self._offset, np.nan),
                "baseline_images": series.size[series.settled],
                "alarm": alarm,
            }
        )

    def alarm_table(self) -> Table:
        """What was known when each alarm went off, which later images do not change."""
        first, onset, at, _, direction = np.array(self._alarms, np.int64).reshape(-1, 5).T
        baseline_images = self.chart.series.size[self.chart.series.settled[at]]
        baseline, spread = _moments(self._values, first, first + baseline_images)
        size = _moments(self._values, onset, at + 1)[0] - baseline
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
        (before, usual), (during, spread) = (
            _moments(self._values, first, onset),
            _moments(self._values, onset, stop),
        )
        peers_before, peers_during = (
            _moments(self.points["peers"], *span)[0] for span in ((first, onset), (onset, stop))
        )
        hardness = (1 - peers_during + usual / 4) / (1 - peers_before + usual / 4)
        beyond = np.minimum(direction * (during - before), direction * (during - before * hardness))
        count = stop - onset
        error = np.sqrt(
            np.maximum(spread, usual * np.maximum(hardness, 1)) ** 2 / count + usual**2 / (onset - first)
        )
        freedom = np.minimum(count + FIRST_BASELINE, onset - first + count // 4)
        # A shift could have begun at any point of any chart.
        p = np.minimum(t_p_value(np.maximum(beyond, 0) / error, freedom) * len(self.points), 1)
        margin, series = t_quantile(0.95, freedom) * error, self.chart.series
        return Table(
            {
                **self._names(at),
                "direction": objects(["down", "up"])[(direction > 0) * 1],
                **self._beginning(onset),
                "to_image": self._study.images[self.points["image"][stop - 1]],
                "ongoing": stop == series.stops[series.index[at]],
                "images": count,
                "share_of_images": count / (series.stops - series.starts)[series.index[at]],
                "before": before,
                "size": during - before,
                "low": during - before - margin,
                "high": during - before + margin,
                "p_adjusted": p,
                "allows_for_hard_images": self._has_peers,
            }
        ).take(p < LEVEL)

    def _names(self, rows: Ints) -> dict[str, Array]:
        pairs = zip(self.points["rater"][rows].tolist(), self.points["partner"][rows].tolist(), strict=True)
        raters = [tuple(self._study.raters[n] for n in dict.fromkeys(pair)) for pair in pairs]
        return {
            "rater": objects([" and ".join(each) for each in raters]),
            "raters": objects(raters),
            "order": objects(["name", "time"])[np.isfinite(self.points["time"][rows]) * 1],
            "score": np.full(len(rows), self._score, object),
        }

    def _beginning(self, onset: Ints) -> dict[str, Array]:
        return {
            "from_image": self._study.images[self.points["image"][onset]],
            "from_time": as_text(self.points["time"][onset]),
        }

    def _reading(self, row: dict[str, Any]) -> str:
        subject = f"The agreement of {row['rater']}" if self._of_pairs else f"{row['rater']}'s agreement"
        when = f"at {row['from_time']}" if row["from_time"] else "in order of name"
        doubt = (
            "Without times, that may be the order of the images and not of the work. "
            if row["order"] == "name"
            else ""
        ) + ("" if self._has_peers else "Without peers to compare with, it may be the images that changed. ")
        return (
            f"{subject} is {row['direction']} by {abs(row['size']):.2g}{' beside the others' * self._has_peers} "
            f"from {row['from_image']} on ({when}), against a baseline of the first {row['baseline_images']} images. "
            f"{doubt}Look at those images: steady work also raises an alarm now and then."
        )


def _in_order(points: Table) -> Table:
    """Sort each series by time where most of it has times of its own, else by name. Drop those too short."""
    series, time = points["series"], points["time"]
    order = np.lexsort((time, series)) if np.isfinite(time).any() else np.argsort(series, kind="stable")
    series, time = series[order], time[order]
    by_time = (2 * sums(series, np.isfinite(time) & starts_run(time), 0) > np.bincount(series))[series]
    named = np.flatnonzero(~by_time)
    order[named] = order[named][group(series[named], points["image"][order[named]])[1]]
    kept = ~by_time | np.isfinite(time)
    kept &= sums(series, kept, 0)[series] > FIRST_BASELINE
    return points.take(order[kept]).assign(time=np.where(by_time, time, np.nan)[kept])


def _moments(values: Floats, starts: Ints, stops: Ints) -> tuple[Floats, Floats]:
    """The mean and the standard deviation of some spans."""
    running, count = [np.append(0, np.cumsum(each)) for each in (values, values**2)], stops - starts
    mean, square = ((each[stops] - each[starts]) / count for each in running)
    return mean, np.sqrt(np.fmax(ratio((square - mean**2) * count, count - 1), LEAST_SPREAD**2))
