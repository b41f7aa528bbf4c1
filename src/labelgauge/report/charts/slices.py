"""Charts of the same figures under other conditions: on slices of the images, and under other rings."""

from labelgauge.report.charts.model import Chart, Dots, Point, Row
from labelgauge.report.charts.outlines import KAPPAS
from labelgauge.report.charts.rows import (
    MOST_PANELS,
    MOST_ROWS,
    having,
    limit_of,
    lowest_of_each,
    only,
    table_of,
)
from labelgauge.report.glossary import REGIONS, coefficient, short, term, without_paths
from labelgauge.result.measurement import Measurement

_OF_THE_TEAM = ("detection_f1", "alpha", "rating_alpha")


def slices(measurement: Measurement) -> Chart:
    table, panels, notes = table_of(measurement, "slices"), [], []
    for name in dict.fromkeys(table["property"]) if table else ():
        assert table is not None
        rows = table.where({"class": None}, property=name, round=None)
        kinds = [(term(metric).name, rows.where(metric=metric, raters=())) for metric in _OF_THE_TEAM]
        kappas = having(rows, "metric", KAPPAS.__contains__)
        kinds += [(f"Pixels, {words}", kappas.where(region=region)) for region, words in REGIONS.items()]
        for title, own in kinds:
            dots = [
                Row(
                    f"{short(without_paths(row['slice']))} ({row['images']:,})",
                    [Point.of(row)],
                    limit_of(measurement, row["metric"]),
                )
                for row in lowest_of_each(own, "slice")
            ]
            if any(row.points[0].value is not None for row in dots):
                panels.append(Dots(f"{title}, by {short(name)}", coefficient(own["metric"][0]), dots))
        notes.append(only(MOST_ROWS, len(set(rows["slice"])), "slice"))
    return Chart(
        "Slice by slice",
        "Each set of images as if it were checked alone, with its number of images. For pixels it is the"
        " weakest comparison, and each slice has a ring radius of its own.",
        panels[:MOST_PANELS],
        " ".join(filter(None, [*notes, only(MOST_PANELS, len(panels), "chart", which="the first")])),
    )


def ring_sensitivity(measurement: Measurement) -> Chart:
    table, panels = table_of(measurement, "ring_sensitivity"), []
    for metric in KAPPAS if table else ():
        assert table is not None
        rows = table.where(metric=metric)
        weakest = {row["setting"]: row for row in lowest_of_each(rows, "setting")}
        limit = limit_of(measurement, metric)
        if dots := [Row(name, [Point.of(weakest[name])], limit) for name in dict.fromkeys(rows["setting"])]:
            panels.append(Dots(term(metric).name, "ring kappa", dots))
    return Chart(
        "If the ring were drawn otherwise",
        "The weakest ring kappa under other settings. A wider ring takes in more easy pixels, so kappa rises:"
        " never compare kappas of different radii.",
        panels,
        only(int(table["n"].max()), measurement.overview.images, "image", which="an even sample")
        if table
        else "",
    )
