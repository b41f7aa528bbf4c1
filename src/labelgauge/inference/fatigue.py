"""Whether work changes with the time since the last break."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labelgauge.arrays import objects
from labelgauge.inference.periods import Timeline
from labelgauge.inference.readings import LEVEL
from labelgauge.statistics.significance import holm
from labelgauge.statistics.slopes import slopes
from labelgauge.table import Table

AGREEMENT = "agreement"


def timed_points(measures: Mapping[str, Table], timeline: Timeline) -> Table:
    """The rows of each measure (`image`, `rater`, `value`) that have a time, with `measure`, `period`, `hours`."""
    points = Table.concat([table.assign(measure=n) for n, table in enumerate(measures.values())])
    time, period = timeline.finished(points["image"], points["rater"])
    points = points.assign(time=time, period=period).take(
        np.flatnonzero((period >= 0) & np.isfinite(points["value"]))
    )
    return points.assign(hours=(points["time"] - timeline.periods["start"][points["period"]]) / 3600)


def fatigue_points(measures: Mapping[str, Table], timeline: Timeline) -> Table:
    points, study = timed_points(measures, timeline), timeline.study
    points = points.take(np.lexsort([points[key] for key in ("time", "measure", "rater")]))
    return Table(
        {
            "rater": objects(list(study.raters))[points["rater"]],
            "measure": objects(list(measures))[points["measure"]],
            "image": study.images[points["image"]],
            "period": timeline.periods["number"][points["period"]],
            "minutes_into_period": points["hours"] * 60,
            "value": points["value"],
        }
    )


def fatigue_table(measures: Mapping[str, Table], timeline: Timeline, score: str) -> Table:
    """Each rater's slope in each measure, within periods: a better day or a worse one is not fatigue."""
    points, raters = timed_points(measures, timeline), timeline.study.raters
    series, count = points["rater"] * len(measures) + points["measure"], len(raters) * len(measures)
    fit, longest = slopes(series, points["period"], points["hours"], points["value"], count), np.zeros(count)
    np.maximum.at(longest, series, points["hours"])
    table = Table(
        {
            "rater": objects(list(raters)).repeat(len(measures)),
            "measure": objects(list(measures) * len(raters)),
            "slope_per_hour": fit.value,
            "low": fit.low,
            "high": fit.high,
            "p": fit.p,
            "p_holm": holm(fit.p),
            "images": fit.points,
            "longest_minutes": longest * 60,
            "score": objects([score if name == AGREEMENT else name for name in measures] * len(raters)),
        }
    ).take(fit.points > 0)
    return table.assign(reading=objects([_reading(row) for row in table]))


def _reading(row: dict[str, Any]) -> str:
    subject = f"{row['rater']}'s {row['measure'].replace('_', ' ')}"
    if row["p"] is None:
        return "Not tested: it needs more images within work periods, and values that vary."
    low, high = sorted((abs(row["low"]), abs(row["high"])))
    if row["p"] >= LEVEL:
        return f"No change in {subject} is shown, but one of up to {high:.2g} an hour is not ruled out."
    slope = row["slope_per_hour"]
    return (
        f"{subject} {'rises' if slope > 0 else 'falls'} by {abs(slope):.2g} ({low:.2g} to {high:.2g}) for each hour "
        "without a break"
        + ("." if row["p_holm"] < LEVEL else "; but among so many tests that may be chance.")
    )
