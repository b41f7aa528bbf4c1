"""Charts of the classes."""

from collections import Counter
from collections.abc import Iterator

from labelgauge.report.charts.model import Cell, Chart, Dots, Grid, Point, Row
from labelgauge.report.charts.outlines import KAPPAS
from labelgauge.report.charts.rows import MOST_ROWS, figures, limit_of, lowest_of_each, only, table_of
from labelgauge.report.glossary import REGIONS, coefficient, short
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_CONFUSED = 12
_TITLES = {
    "detection_f1": "Found and named by both",
    "alpha": "Named alike",
    "recall": "The standard’s that were found and named",
    "precision": "Those drawn that the standard has",
}
Pairs = Counter[tuple[str | None, str | None]]


def classes(measurement: Measurement) -> Chart:
    panels = []
    among_raters = bool(figures(measurement, "detection_f1"))
    for metric in ("detection_f1", "alpha") if among_raters else ("recall", "precision"):
        found = figures(measurement, metric, by_class=True)
        panels.append(_weakest(measurement, _TITLES[metric], found.where(raters=()) or found))
    kappas = Table.concat([figures(measurement, metric, by_class=True) for metric in KAPPAS])
    for region, words in REGIONS.items():
        panels.append(_weakest(measurement, f"Pixels, {words}", kappas.where(region=region)))
    return Chart(
        "Class by class",
        "Each class against all the rest, weakest first: 1 is perfect agreement."
        + " For pixels it is the kappa of the weakest comparison." * bool(kappas),
        panels,
        only(MOST_ROWS, len(measurement.overview.classes), "class", "classes"),
    )


def confusion(measurement: Measurement) -> Chart:
    """Objects tell the same story as their pixels more plainly, so pixels count only where there are none."""
    grids, total = [], 0
    for title, pairs in _confusions(measurement):
        confused, used = Counter[str | None](), Counter[str | None]()
        for (first, second), count in pairs.items():
            used[first] += count
            confused[first] += count * (first != second)
        if len(used) < 2:
            continue
        total = max(total, len(used))
        names = sorted(used, key=lambda name: (-confused[name], name or ""))[:MOST_CONFUSED]
        labels = ["background" if name is None else short(name, 20) for name in names]
        cells = [
            [_cell(pairs[first, second] / used[first], first == second) for second in names]
            for first in names
        ]
        grids.append(Grid(title, labels, labels, cells))
    return Chart(
        "Which classes get confused",
        "When one rater chose the class on the left, how often another chose the one on top."
        " Orange marks the mix-ups."
        + "".join(
            f" With the classes of --groups merged, alpha changes by {row['value']:+.2f}."
            for row in figures(measurement, "scale_complexity", raters=0)
            if row["value"] is not None
        ),
        grids[:MOST_CONFUSED],
        only(MOST_CONFUSED, total, "class", "classes", which="the most confused"),
    )


def _weakest(measurement: Measurement, title: str, rows: Table) -> Dots:
    dots = [
        Row(short(row["class"]), [Point.of(row)], limit_of(measurement, row["metric"]))
        for row in lowest_of_each(rows, "class")
    ]
    return Dots(title, coefficient(rows["metric"][0]) if rows else "", dots)


def _confusions(measurement: Measurement) -> Iterator[tuple[str, Pairs]]:
    if table := table_of(measurement, "object_confusion"):
        yield "Objects that two raters found", _both_ways(table, "units")
    elif table := table_of(measurement, "pixel_confusion"):
        yield "Pixels", _both_ways(table.where(metric="kappa_between") or table, "pixels")
    if table := table_of(measurement, "rating_confusion"):
        table = table.where(comparison="between") or table
        for question in dict.fromkeys(table["class"]):
            pairs = _both_ways(table.where({"class": question}), "count", "answer")
            yield short(question or "Whole-image labels"), pairs


def _both_ways(table: Table, column: str, sides: str = "class") -> Pairs:
    pairs = Pairs()
    columns = (table[name].tolist() for name in (f"first_{sides}", f"second_{sides}", column))
    for first, second, count in zip(*columns, strict=True):
        pairs[first, second] += count
        pairs[second, first] += count
    return +pairs


def _cell(share: float, agreed: bool) -> Cell:
    text = "" if not share else "<1%" if share < 0.005 else f"{share:.0%}"
    return Cell(text, 0.6 * share, True) if agreed or not share else Cell(text, 1.2 * share**0.6, False)
