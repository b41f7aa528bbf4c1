"""Charts of the verdict and of the raters."""

from collections.abc import Iterator

import numpy as np

from labelgauge.arrays import ratio, sums
from labelgauge.findings.verdict import judge
from labelgauge.report.charts.model import Cell, Chart, Dots, Grid, Point, Row
from labelgauge.report.charts.rows import MOST_ROWS, figures, having, limit_of, lowest, only, table_of
from labelgauge.report.glossary import number, short, term
from labelgauge.result.figures import TOLERANCE
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_IN_MATRIX = 12
_MATRICES = (
    # The analysis, title and region, and the metric between raters, within one, and against the standard.
    ("objects", "Finding objects (F1)", None, "detection_f1", "detection_f1", "recall"),
    ("objects", "Naming them (alpha)", None, "alpha", "alpha", "class_accuracy"),
    ("pixels", "Whole image (kappa)", "whole", "kappa_between", "kappa_within", "kappa_standard"),
    ("pixels", "Along outlines (kappa)", "ring", "kappa_between", "kappa_within", "kappa_standard"),
    (
        "ratings",
        "Answers (kappa)",
        None,
        "rating_kappa_between",
        "rating_kappa_within",
        "rating_kappa_standard",
    ),
)


def verdict(measurement: Measurement) -> Chart:
    rows = [
        Row(each.question, [Point.of(each.worst)], each.worst["limit"]) for each in judge(measurement).answers
    ]
    return Chart(
        "The checks behind the verdict",
        "Each check’s weakest figure. It passes when its whole 95% interval clears the limit.",
        [Dots("", "agreement", rows)],
    )


def scores(measurement: Measurement) -> Chart:
    table = table_of(measurement, "raters") or Table({"score": []})
    rows = [Row(short(row["rater"]), [Point.of(row, "score")]) for row in lowest(table, MOST_ROWS, "score")]
    return Chart(
        "Each rater’s score",
        "How closely each rater matches the standard, or else the others’ consensus, with its 95% interval.",
        [Dots("", "score", rows)],
        only(len(rows), len(table), "rater"),
    )


def matrix(measurement: Measurement) -> Chart:
    raters = measurement.overview.raters
    grids = []
    for analysis, title, region, *metrics in _MATRICES:
        between, within, standard = (
            figures(measurement, metric, raters=count).where(region=region)
            for metric, count in zip(metrics, (2, 1, 1), strict=True)
        )
        compared = Table.concat([between, within, standard])
        if analysis not in measurement.overview.analyses or not np.isfinite(compared["value"]).any():
            continue
        names = _least_agreeing(raters, compared)
        cells = dict(_cells(measurement, between, names)) | dict(_cells(measurement, within, names))
        last = dict(_cells(measurement, standard, names))
        body = [
            [cells.get(tuple(sorted({name, other}))) for other in names] + [last.get((name,))] * bool(last)
            for name in names
        ]
        labels = [short(name, 14) for name in names]
        grids.append(Grid(title, labels, labels + ["standard"] * bool(last), body))
    repeats = any(len(rounds) > 1 for rounds in measurement.overview.rounds.values())
    against = "objects" in measurement.overview.analyses and measurement.overview.has_standard
    return Chart(
        "Who agrees with whom",
        "1 is perfect agreement. Blue reaches the limit; orange falls short, the darker the further."
        + " The diagonal compares a rater’s own rounds." * repeats
        + " For objects, the standard’s column is recall, and class accuracy." * against,
        grids,
        only(MOST_IN_MATRIX, len(raters), "rater", which="the least agreeing"),
    )


def granularity(measurement: Measurement) -> Chart:
    panels, total = [], 0
    for metric in ("count_granularity", "size_granularity", "relative_area"):
        rows = figures(measurement, metric, raters=1)
        rows = lowest(rows.assign(usual=-abs(rows["value"].astype(float) - 1)), MOST_ROWS, "usual")
        if np.isfinite(rows["usual"]).any():
            total = len(measurement.overview.raters)
            dots = [Row(short(row["raters"][0]), [Point.of(row)], 1) for row in rows]
            panels.append(
                Dots(
                    term(metric).name,
                    "ratio",
                    sorted(dots, key=lambda row: row.label),
                    span=(0.8, 1.2),
                    limit_name="as the others",
                )
            )
    return Chart(
        "How finely and how large each rater draws",
        "1 is the same as the others."
        + " Many small shapes mean labelling one by one, and few large ones labelling by the group."
        * ("objects" in measurement.overview.analyses),
        panels,
        only(MOST_ROWS, total, "rater", which="the most unusual"),
    )


def _least_agreeing(raters: tuple[str, ...], rows: Table) -> list[str]:
    if len(raters) <= MOST_IN_MATRIX:
        return list(raters)
    rows = rows.take(np.isfinite(rows["value"]))
    index = {name: n for n, name in enumerate(raters)}
    ends = np.array([index[names[end]] for end in (0, -1) for names in rows["raters"]])
    mean = ratio(sums(ends, np.tile(rows["value"], 2), len(raters)), sums(ends, None, len(raters)))
    return [raters[n] for n in sorted(np.argsort(mean, kind="stable")[:MOST_IN_MATRIX])]


def _cells(measurement: Measurement, rows: Table, names: list[str]) -> Iterator[tuple[tuple[str, ...], Cell]]:
    for row in having(rows, "raters", set(names).issuperset):
        value, limit = row["value"], limit_of(measurement, row["metric"]) or 0
        if value is None:
            yield row["raters"], Cell(number(None))
        elif value >= limit - TOLERANCE:
            yield row["raters"], Cell(number(value), 0.2 + 0.5 * (value - limit) / (1 - limit or 1))
        else:
            yield row["raters"], Cell(number(value), 0.2 + 0.8 * (limit - value) / (limit or 1), good=False)
