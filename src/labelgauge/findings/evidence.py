"""Figures in words, and what the summary's intervals still support when many are looked at."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from labelgauge.arrays import Bools
from labelgauge.findings.contrasts import critical_t
from labelgauge.result.measurement import Measurement
from labelgauge.statistics.estimate import wilson
from labelgauge.table import Table

Row = Mapping[str, Any]


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < abs(share) < 0.0095 else f"{share:.0%}"


def with_interval(row: Row, *, share: bool = False) -> str:
    """ "0.54 (95% interval 0.48 to 0.60)"."""
    spell = percent if share else "{:z.2f}".format
    if row["low"] is None or row["high"] is None:
        return spell(row["value"])
    return f"{spell(row['value'])} (95% interval {spell(row['low'])} to {spell(row['high'])})"


def rows_of(measurement: Measurement, metric: str, *, raters: int, by_class: bool = False) -> Table:
    """The defined headline rows of a metric that name so many raters: for all classes, or for each."""
    rows = measurement.summary.where(metric=metric, round=None)
    named = np.fromiter(map(len, rows["raters"]), np.int64, len(rows))
    pooled = np.equal(rows["class"], np.array(None))
    by_class &= len(measurement.overview.classes) > 1
    return rows.take((named == raters) & (pooled != by_class) & np.isfinite(rows["value"].astype(float)))


def team_row(measurement: Measurement, metric: str) -> Row | None:
    return next(iter(rows_of(measurement, metric, raters=0)), None)


def row_at(rows: Table, n: int) -> dict[str, Any]:
    return next(iter(rows.take(slice(n, n + 1))))


def middle_row(rows: Table) -> Row:
    return row_at(rows, np.argsort(rows["value"], kind="stable")[(len(rows) - 1) // 2])


def surely_below(rows: Table, limit: float) -> Bools:
    """Which intervals lie below a limit, even when they are widened so that all of them hold together."""
    top = rows["value"] + critical_t(len(rows), rows["blocks"]) * rows["error"]
    counted = wilson(rows["value"], rows["trials"], 1 - 0.05 / max(len(rows), 1))[1]
    below: Bools = np.maximum(np.fmax(top, counted), rows["high"]) < limit
    return below
