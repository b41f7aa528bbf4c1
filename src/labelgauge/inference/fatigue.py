"""Whether work changes with the time since the last break."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from labelgauge.arrays import Array, Bools, group, objects, sums
from labelgauge.inference.periods import Timeline
from labelgauge.inference.scores import LEVEL, Scores, rows_where
from labelgauge.statistics.significance import holm
from labelgauge.statistics.slopes import Slopes, slopes
from labelgauge.table import Table

AGREEMENT = "agreement"


class Fatigue:
    """Slopes against the time into a work period. They are taken within periods: a bad day is not fatigue."""

    def __init__(self, scores: Scores, others: Callable[[], dict[str, Table]], timeline: Timeline) -> None:
        """`others` gives further measures by name, each with `image`, `rater` and `value`."""
        self._scores, self._others, self._timeline = scores, others, timeline
        self._raters = objects(list(timeline.study.raters))

    @cached_property
    def _points(self) -> dict[str, Table]:
        """The values of each measure that have a time, with their `period` and the `hours` into it."""
        scores, timed = self._scores.table, {}
        measures = {AGREEMENT: scores.assign(value=scores["own"] - scores["peers"]), **self._others()}
        for name, points in measures.items():
            time, period = self._timeline.finished(points["image"], points["rater"])
            hours = (time - self._timeline.periods["start"][period]) / 3600
            timed[name] = rows_where(points.assign(period=period, hours=hours), np.isfinite(hours))
        return timed

    def point_table(self) -> Table:
        parts = []
        for name, points in self._points.items():
            points = points.take(np.lexsort((points["hours"], points["period"])))
            columns = {
                "rater": self._raters[points["rater"]],
                "measure": name,
                "image": self._timeline.study.images[points["image"]],
                "period": self._timeline.periods["number"][points["period"]],
                "minutes_into_period": points["hours"] * 60,
                "value": points["value"],
            }
            parts.append(Table(columns))
        return Table.concat(parts)

    def table(self) -> Table:
        table = Table.concat([self._slopes(name, points) for name, points in self._points.items()])
        table = table.take(np.argsort(table["rater"], kind="stable"))
        table = table.assign(p_holm=holm(table["p"])).take(table["images"] > 0)
        return table.assign(reading=objects([_reading(row) for row in table]))

    def _slopes(self, name: str, points: Table) -> Table:
        fit, longest = self._fit(points, "value"), np.zeros(len(self._raters))
        np.maximum.at(longest, points["rater"], points["hours"])
        against_peers, shown = name == AGREEMENT and self._scores.has_peers, fit.p < LEVEL
        due_to_peers = shown & (against_peers and shown.any() and self._due_to_peers(points, fit))
        return Table(
            {
                "rater": self._raters,
                "measure": name,
                "slope_per_hour": fit.value,
                "low": fit.low,
                "high": fit.high,
                "p": fit.p,
                "p_holm": np.nan,
                "images": fit.points,
                "longest_minutes": longest * 60,
                "score": self._scores.name if name == AGREEMENT else name,
                "against_peers": against_peers,
                "due_to_peers": due_to_peers,
                "recurs": shown & (shown.any() and self._recurs(points, fit)),
            }
        )

    def _fit(self, points: Table, column: str) -> Slopes:
        return slopes(points["rater"], points["period"], points["hours"], points[column], len(self._raters))

    def _due_to_peers(self, points: Table, fit: Slopes) -> Bools:
        """Whether it is the peers' score that clearly moves, and moves more."""
        peers, side = self._fit(points, "peers"), np.sign(fit.value)
        due: Bools = (peers.p < LEVEL) & (-side * peers.value > side * (fit.value + peers.value))
        return due

    def _recurs(self, points: Table, fit: Slopes) -> Bools:
        """Whether the slope stands without the period that does most for it. One step's would not."""
        period, member = group(points["period"])
        hours: Array = points["hours"] - (sums(period, points["hours"], 0) / np.bincount(period))[period]
        pull = sums(period, hours * points["value"] * np.sign(fit.value)[points["rater"]], 0)
        most = np.full(len(self._raters), -np.inf)
        np.fmax.at(most, points["rater"][member], pull)
        without = self._fit(points.take(pull[period] < most[points["rater"]]), "value")
        recurs: Bools = (without.p < LEVEL) & (without.value * fit.value > 0)
        return recurs


def _reading(row: dict[str, Any]) -> str:
    subject = f"{row['rater']}'s {row['measure'].replace('_', ' ')}"
    if row["p"] is None:
        return "Not tested: it needs more images within work periods, and values that vary."
    low, high = sorted((abs(row["low"]), abs(row["high"])))
    if row["p"] >= LEVEL:
        return f"No change in {subject} is shown, but one of up to {high:.2g} an hour is not ruled out."
    slope = row["slope_per_hour"]
    change = f"{'rises' if slope > 0 else 'falls'} by {abs(slope):.2g} ({low:.2g} to {high:.2g})"
    doubts = {
        "; but among so many tests that may be chance": row["p_holm"] >= LEVEL,
        "; but only beside the others, whose own agreement changes": row["due_to_peers"],
        "; but that rests on one work period": not row["recurs"],
    }
    return f"{subject} {change} for each hour without a break{next(filter(doubts.get, doubts), '')}."
