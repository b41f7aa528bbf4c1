"""The tables of raters, images and figures."""

from collections.abc import Callable

import numpy as np

from labelgauge.report.charts.rows import having, limit_of, lowest, only, table_of
from labelgauge.report.glossary import METRICS, REGIONS, number, short, term, where, whose
from labelgauge.report.page import evidence
from labelgauge.report.page.cards import MOST_CARDS
from labelgauge.report.page.sheet import MOST_ROWS, Column, Entry, Sheet, figure, interval, rest_in, words
from labelgauge.result.measurement import Measurement

MOST_COMPARISONS = 10
_OBJECT_COLUMNS = (
    *("detection_f1", "alpha", "class_agreement", "l_score", "c_score", "units", "lone_units"),
    *("recall", "precision", "class_accuracy"),
)
_COUNTS = ("units", "lone_units")


def sheets_of(measurement: Measurement) -> dict[str, Sheet]:
    makers: dict[str, Callable[[Measurement], Sheet | None]] = {
        "raters": _raters,
        "pixel-images": _pixel_images,
        "object-images": _object_images,
        "ratings": evidence.attribute_agreement,
        "groups": evidence.groups,
        "images-needed": evidence.images_needed,
        "tests": evidence.tests,
        "work-periods": evidence.work_periods,
        "summary": _summary,
    }
    return {
        f"{name}-table": sheet for name, make in makers.items() if (sheet := make(measurement)) and sheet.rows
    }


def _raters(measurement: Measurement) -> Sheet | None:
    table = table_of(measurement, "raters")
    if table is None or len(table) <= MOST_CARDS:
        return None
    columns = [
        *words("Rater", "Level"),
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
    judged = sum(metric != "kappa_overall" for metric, _ in comparisons)
    lows = list(REGIONS) if judged > 1 or len(measurement.overview.classes) > 1 else []
    columns = [
        *words("Image"),
        *(Column(name, "The lowest kappa of any class and comparison.", "Lowest") for name in lows),
        *(Column(region, term(metric).meaning, _heading(metric, raters)) for metric, raters, region in keys),
    ]
    rows = [
        [
            Entry(short(row["image"], 40), image=row["image"]),
            *(figure(row[f"lowest_{region}"], limit) for region in lows),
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
            *[Entry("")] * len(lows),
            *(Entry("–" if row[name] is None else show(row[name])) for row in pooled),
        ]
        for title, name, show in (
            ("Mean", "image_mean", number),
            ("Range", "image_range", number),
            ("Reach the limit", "qualified_rate", "{:.0%}".format),
        )
    )
    note = (
        only(len(rows), len(images), "image", which="the hardest")
        + " There are too many comparisons to list." * crowded
    )
    return Sheet(
        "Pixels, image by image",
        f"Kappa: 1 is identical, 0 is chance. Marked values are under {limit:g}. The hardest come first."
        + " A name twice stands for that rater’s own rounds." * any(key[0] == "kappa_within" for key in keys),
        columns,
        rows,
        rest_in(note.strip(), "pixels"),
        footer if keys else (),
    )


def _heading(metric: str, raters: tuple[str, ...]) -> str:
    names = [short(name, 14) for name in raters]
    return (
        " · ".join({"kappa_within": names * 2, "kappa_standard": [*names, "standard"]}.get(metric, names))
        or "Everyone"
    )


def _object_images(measurement: Measurement) -> Sheet | None:
    table = measurement.tables["images"].where(round=None)
    found = table.where(metric="detection_f1") or table.where(metric="recall")
    if "objects" not in measurement.overview.analyses or not found:
        return None
    raters = min(found["raters"])  # the team, where there is one
    found = found.where(raters=raters)
    units = table.where(metric="units", raters=raters)
    size = dict(zip(units["image"].tolist(), units["value"].tolist(), strict=True))
    crowded_first = np.argsort([-size.get(image, 0) for image in found["image"].tolist()], kind="stable")
    worst = lowest(found.take(crowded_first), MOST_ROWS)["image"].tolist()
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
        "Objects, image by image" + (f": {whose(found['metric'][0], raters)}" if raters else ""),
        "1 is perfect agreement. Marked values are under their limit, and a dash has too little to go on.",
        [*words("Image"), *(Column(*term(name)) for name in metrics)],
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
        *words("Measure", "Of"),
        Column("Value"),
        Column("95% interval"),
        *words("Meaning"),
    ]
    note = rest_in(only(len(rows), len(table), "figure", which="the broadest"), "summary")
    return Sheet(
        "Every figure", "For all classes together. summary.csv has each class as well.", columns, rows, note
    )
