"""Charts of how closely outlines and shapes must match."""

import numpy as np

from labelgauge.errors import listed
from labelgauge.report.charts.model import Chart, Dots, Panel, Plot, Point, Row, Series
from labelgauge.report.charts.rows import MOST_ROWS, figures, having, limit_of, lowest, only, table_of
from labelgauge.report.glossary import number, short, term, whose
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_POINTS = 300
KAPPAS = ("kappa_between", "kappa_within", "kappa_standard")


def whole_and_ring(measurement: Measurement) -> Chart:
    rows = Table.concat([figures(measurement, metric) for metric in KAPPAS])
    rings, limit = rows.where(region="ring"), limit_of(measurement, "kappa_between") or 0
    shown = list(lowest(rings, MOST_ROWS))
    wanted = {row["raters"] for row in shown}
    wholes = having(rows.where(region="whole"), "raters", wanted.__contains__)
    whole = {(row["metric"], row["raters"]): row for row in wholes}
    dots = [
        Row(whose(*key), [Point.of(whole.get(key)), Point.of(row)], limit)
        for row in shown
        if (key := (row["metric"], row["raters"]))
    ]
    panels: list[Panel] = (
        [Dots("By comparison", dots, ("whole image", "along outlines (ring)"))] if dots else []
    )
    notes = [only(len(dots), len(rings), "comparison")]
    if images := table_of(measurement, "difficulty"):
        known = images.take(np.isfinite(images["lowest_whole"] + images["lowest_ring"]))
        some = known.take(np.unique(np.linspace(0, len(known) - 1, min(len(known), MOST_POINTS)).astype(int)))
        points = [Point(value) for value in some["lowest_ring"].tolist()]
        series = Series(
            "", some["lowest_whole"].tolist(), points, "dots", labels=list(map(short, some["image"]))
        )
        rule = limit, "limit"
        panels.append(
            Plot(
                "Each image’s lowest kappa",
                "whole image",
                "along outlines",
                [series],
                (0, 1),
                (0, 1),
                rule,
                rule,
            )
        )
        notes.append(only(len(some), len(known), "image", which="evenly spread"))
    radii = sorted(set((measurement.overview.settled.get("ring_radius") or {}).values()))
    band = f"within {listed(radii).replace(' and ', ' or ')} pixels of" if radii else "near"
    return Chart(
        "Whole image against ring",
        f"Easy background flatters kappa on the whole image. The ring counts only the pixels {band} an outline."
        f" Low in the ring alone means that outlines wander; low on the whole image, that regions differ.{_offset(measurement)}",
        panels,
        " ".join(filter(None, notes)),
    )


def sweep(measurement: Measurement) -> Chart:
    table, panels = table_of(measurement, "sweep"), []
    floors = {row["metric"]: row["value"] for row in table_of(measurement, "random_rater") or ()}
    for metric in ("detection_f1", "alpha") if table else ():
        assert table is not None
        rows = table.where(metric=metric)
        rows = rows.where(raters=min(rows["raters"]))  # the team, where there is one
        if not np.isfinite(rows["value"].astype(float)).any():
            continue
        x, used = rows["threshold"].tolist(), measurement.options["threshold"]
        series = [Series(whose(metric, rows["raters"][0]), x, [Point.of(row) for row in rows])]
        if floors.get(metric) is not None and metric == "detection_f1":
            series.append(Series("A random rater", [used], [Point(floors[metric])], "dots", colour=1))
        overlap = f"overlap needed ({measurement.options['overlap'].replace('i', 'I').replace('u', 'U').replace('m', 'M')})"
        limit = limit_of(measurement, metric) or 0, "limit"
        panels.append(
            Plot(
                term(metric).name,
                overlap,
                metric.replace("_f1", " F1"),
                series,
                (),
                (0, 1),
                (used, "used"),
                limit,
            )
        )
    return Chart(
        "If shapes had to match more closely",
        "Two shapes mark one object when they overlap enough. A line that falls early means loose outlines."
        " Naming can seem to improve only because the hard cases drop out.",
        panels,
    )


def unit_sizes(measurement: Measurement) -> Chart:
    table = table_of(measurement, "unit_sizes")
    team = table.where(raters=()).take(slice(MOST_ROWS)) if table else ()
    rows = [
        Row("1 rater alone" if row["i"] == 1 else f"{row['i']} raters", [Point(row["p_i"])]) for row in team
    ]
    return Chart(
        "How many raters drew each object",
        "The share of all objects. With perfect agreement, everyone who had an image draws each of them.",
        [Dots("", rows)] if rows else [],
        only(len(rows), len(table.where(raters=())), "count", which="smallest") if table else "",
    )


def _offset(measurement: Measurement) -> str:
    offsets = figures(measurement, "outline_offset", raters=2)["value"].astype(float)
    known = offsets[np.isfinite(offsets)]
    if not len(known):
        return ""
    span = " to ".join(dict.fromkeys(number(each, 1) for each in (known.min(), known.max())))
    return f" Here two raters’ outlines lie about {span} pixels apart."
