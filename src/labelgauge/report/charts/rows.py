"""Picking the rows that a chart shows."""

from collections.abc import Callable
from typing import Any

import numpy as np

from labelgauge.errors import counted
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_ROWS = 20
MOST_PANELS = 12


def figures(
    measurement: Measurement, metric: str, *, raters: int | None = None, by_class: bool = False
) -> Table:
    """The headline rows of a metric that name so many raters: for all classes, or for each."""
    rows = measurement.summary.where(metric=metric, round=None)
    rows = rows.take(np.equal(rows["class"], np.array(None)) != by_class)
    return rows if raters is None else having(rows, "raters", lambda names: len(names) == raters)


def having(table: Table, column: str, test: Callable[[Any], object]) -> Table:
    return table.take(np.fromiter(map(test, table[column].tolist()), bool, len(table)))


def lowest(table: Table, most: int, column: str = "value") -> Table:
    """The rows with the lowest values, lowest first. Undefined ones come last."""
    return table.take(np.argsort(table[column].astype(np.float64), kind="stable")[:most])


def lowest_of_each(table: Table, key: str) -> Table:
    """The lowest row for each value of a column, lowest first, for as many as a chart has room for."""
    rows, first = lowest(table, len(table)), dict[Any, int]()
    for n, name in enumerate(rows[key].tolist()):
        first.setdefault(name, n)
    return rows.take(np.array(list(first.values())[:MOST_ROWS], np.int64))


def evenly(table: Table, most: int) -> Table:
    return table.take(np.linspace(0, len(table) - 1, min(len(table), most)).astype(np.int64))


def table_of(measurement: Measurement, name: str) -> Table | None:
    """A table, if the result has it and it has rows."""
    return (measurement.tables[name] or None) if name in measurement.tables else None


def limit_of(measurement: Measurement, metric: str) -> float | None:
    option = (
        "f1_limit"
        if metric in ("detection_f1", "recall", "precision")
        else "alpha_limit"
        if metric in ("alpha", "rating_alpha", "class_accuracy")
        else "kappa_limit"
        if metric.removeprefix("rating_") in ("kappa_between", "kappa_within", "kappa_standard")
        else ""
    )
    limit: float | None = measurement.options.get(option)
    return limit


def only(shown: int, total: int, noun: str, plural: str | None = None, *, which: str = "the lowest") -> str:
    """Say so if some were left out."""
    return f"This shows only {shown:,} of {counted(total, noun, plural)}: {which}." if shown < total else ""
