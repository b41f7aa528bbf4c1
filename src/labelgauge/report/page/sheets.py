"""The tables of the page. Each holds the worst rows, and says where the rest are."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from labelgauge.report.charts.rows import having, limit_of, lowest, only, table_of
from labelgauge.report.glossary import METRICS, REGIONS, number, short, term, where, whose
from labelgauge.report.page.cards import MOST_CARDS
from labelgauge.result.figures import TOLERANCE
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_ROWS = 150
MOST_COMPARISONS = 10
_OBJECT_COLUMNS = ("detection_f1", "alpha", "class_agreement", "l_score", "c_score", "units", "lone_units")
_COUNTS = ("units", "lone_units")


class Column(NamedTuple):
    title: str
    meaning: str = ""
    group: str = ""
    numeric: bool = True


class Entry(NamedTuple):
    text: str
    value: float | None = None
    """What it sorts by, if not its text."""
    flagged: bool = False
    image: str | None = None
    """The image that it leads to, if that is in the queue."""


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    columns: list[Column]
    rows: list[list[Entry]]
    note: str = ""
    footer: tuple[list[Entry], ...] = ()

    @property
    def groups(self) -> list[tuple[str, int]]:
        """The headings above the columns' own, and how many each spans."""
        names = [column.group for column in self.columns]
        return [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []


def figure(value: float | None, limit: float | None = None, digits: int = 2) -> Entry:
    return Entry(
        number(value, digits), value, value is not None and limit is not None and value < limit - TOLERANCE
    )


def interval(row: dict[str, Any], digits: int = 2) -> Entry:
    if row["low"] is None or row["high"] is None:
        return Entry("–")
    return Entry(f"{number(row['low'], digits)} to {number(row['high'], digits)}", row["low"])


def rest_in(note: str, table: str) -> str:
    return note and f"{note} {table}.csv has them all."


def sheets_of(measurement: Measurement) -> dict[str, Sheet]:
    makers: dict[str, Callable[[Measurement], Sheet | None]] = {
        "raters": _raters,
        "pixel-images": _pixel_images,
        "object-images": _object_images,
        "summary": _summary,
    }
    return {name: sheet for name, make in makers.items() if (sheet := make(measurement)) and sheet.rows}


def _raters(measurement: Measurement) -> Sheet | None:
    table = table_of(measurement, "raters")
    if table is None or len(table) <= MOST_CARDS:
        return None
    columns = [
        Column("Rater", numeric=False),
        Column("Level", numeric=False),
        *map(Column, ("Score", "95% interval", "Images")),
    ]
    rows = [
        [
            Entry(short(row["rater"])),
            Entry(str(row["level"] or "")),
            figure(row["score"]),
            interval(row),
            figure(row["images"], digits=0),
        ]
        for row in lowest(table, 1000, "score")
    ]
    caption = f"The cards above are those of the {MOST_CARDS} lowest scores."
    return Sheet(
        "All raters", caption, columns, rows, rest_in(only(len(rows), len(table), "rater"), "raters")
    )


def _pixel_images(measurement: Measurement) -> Sheet | None:
    """The paper's table: each kappa on each image, whole and in the ring."""
    images, limit = table_of(measurement, "difficulty"), limit_of(measurement, "kappa_between")
    if images is None:
        return None
    worst = list(images.take(slice(MOST_ROWS)))
    cells = having(
        measurement.pixels.where({"class": None}), "image", {row["image"] for row in worst}.__contains__
    )
    comparisons = list(dict.fromkeys(zip(cells["metric"], cells["raters"], strict=True)))
    crowded = len(comparisons) > MOST_COMPARISONS
    keys = [(*each, region) for each in ([] if crowded else comparisons) for region in REGIONS]
    values = {
        (row["image"], row["metric"], row["raters"], row["region"]): row["value"]
        for row in (() if crowded else cells)
    }
    names = {"whole": "whole", "ring": "ring"}
    columns = [
        Column("Image", numeric=False),
        *(Column(name, "The lowest kappa of any class and comparison.", "Lowest") for name in names),
        *(Column(region, term(metric).meaning, _heading(metric, raters)) for metric, raters, region in keys),
    ]
    rows = [
        [
            Entry(short(row["image"], 40), image=row["image"]),
            *(figure(row[f"lowest_{region}"], limit) for region in REGIONS),
            *(
                figure(values.get((row["image"], *key)), None if key[0] == "kappa_overall" else limit)
                for key in keys
            ),
        ]
        for row in worst
    ]
    pooled = [measurement.row(metric, raters, region=region) for metric, raters, region in keys]
    footer = tuple(
        [
            Entry(title),
            Entry(""),
            Entry(""),
            *(Entry("–" if row[name] is None else show(row[name])) for row in pooled),
        ]
        for title, name, show in (
            ("Mean", "image_mean", number),
            ("Range", "image_range", number),
            ("Reach the limit", "qualified_rate", "{:.0%}".format),
        )
    )
    note = (
        only(len(rows), len(images), "image", which="hardest")
        + " There are too many comparisons to list." * crowded
    )
    return Sheet(
        "Pixels, image by image",
        f"Kappa: 1 is identical, 0 is chance. Marked values are under {limit:g}. The hardest images come first.",
        columns,
        rows,
        rest_in(note.strip(), "pixels"),
        footer if keys else (),  # type: ignore[arg-type]
    )


def _heading(metric: str, raters: tuple[str, ...]) -> str:
    names = [short(name, 14) for name in raters]
    return (
        " · ".join({"kappa_within": names * 2, "kappa_standard": [*names, "standard"]}.get(metric, names))
        or "Everyone"
    )


def _object_images(measurement: Measurement) -> Sheet | None:
    table = measurement.tables["images"].where(round=None)
    found = table.where(metric="detection_f1")
    if "objects" not in measurement.overview.analyses or not found:
        return None
    raters = min(found["raters"])  # the team, where there is one
    found = found.where(raters=raters)
    worst = lowest(found, MOST_ROWS)["image"].tolist()
    cells = having(table.where(raters=raters), "image", set(worst).__contains__)
    values = {(row["image"], row["metric"]): row["value"] for row in cells}
    metrics = [
        name for name in _OBJECT_COLUMNS if any(values.get((image, name)) is not None for image in worst)
    ]
    rows = [
        [
            Entry(short(image, 40), image=image),
            *(
                figure(values.get((image, name)), limit_of(measurement, name), 2 * (name not in _COUNTS))
                for name in metrics
            ),
        ]
        for image in worst
    ]
    return Sheet(
        "Objects, image by image" + (f": {whose('alpha', raters)}" if raters else ""),
        "1 is perfect agreement. Marked values are under their limit, and a dash has too little to go on.",
        [Column("Image", numeric=False), *(Column(*term(name)) for name in metrics)],
        rows,
        rest_in(only(len(rows), len(found), "image"), "images"),
    )


def _summary(measurement: Measurement) -> Sheet:
    table = measurement.summary.where({"class": None}, round=None)
    order = {name: n for n, name in enumerate(METRICS)}
    named = np.fromiter(map(len, table["raters"]), np.int64, len(table))
    shown = sorted(
        lowest(table.assign(named=named), MOST_ROWS, "named"),
        key=lambda row: order.get(row["metric"], len(order)),
    )
    rows = [
        [
            Entry(row["metric"]),
            Entry(where(row) or "Everyone"),
            figure(
                row["value"],
                limit_of(measurement, row["metric"]),
                digits := 2 * (row["metric"] not in _COUNTS),
            ),
            interval(row, digits),
            Entry(f"Undefined: {row['note']}." if row["value"] is None else term(row["metric"]).meaning),
        ]
        for row in shown
    ]
    columns = [
        Column("Measure", numeric=False),
        Column("Of", numeric=False),
        Column("Value"),
        Column("95% interval"),
        Column("Meaning", numeric=False),
    ]
    note = rest_in(only(len(rows), len(table), "figure", which="broadest"), "summary")
    return Sheet(
        "Every figure", "For all classes together. summary.csv has each class as well.", columns, rows, note
    )
