"""Charts of how closely outlines and shapes must match."""

import numpy as np

from labelgauge.errors import listed
from labelgauge.report.charts.model import Chart, Dots, Panel, Plot, Point, Row, Series
from labelgauge.report.charts.rows import MOST_ROWS, evenly, figures, having, limit_of, lowest, only, table_of
from labelgauge.report.glossary import OVERLAPS, coefficient, number, short, term, whose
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
        [Dots("By comparison", "kappa", dots, ("whole image", "along outlines (ring)"))] if dots else []
    )
    notes = [only(len(dots), len(rings), "comparison")]
    cells = having(measurement.pixels.where({"class": None}), "metric", KAPPAS.__contains__)
    pairs = cells.where(region="ring").assign(whole=cells.where(region="whole")["value"])
    if pairs := pairs and pairs.take(np.isfinite(pairs["whole"] + pairs["value"])):
        some, rule = evenly(pairs, MOST_POINTS), (limit, "limit")
        names = [f"{short(row['image'])}, {whose(row['metric'], row['raters'])}" for row in some]
        series = Series(
            "", some["whole"].tolist(), list(map(Point, some["value"].tolist())), "dots", 0, names
        )
        title = "Each comparison on each image"
        panels.append(Plot(title, "whole image", "along outlines", [series], (0.5, 1), (0.5, 1), rule, rule))
        notes.append(only(len(some), len(pairs), "dot", which="an even sample"))
    radii = sorted(set((measurement.overview.settled.get("ring_radius") or {}).values()))
    band = f"within {listed(radii).replace(' and ', ' or ')} pixels of" if radii else "near"
    return Chart(
        "Whole image against ring",
        f"Easy background flatters kappa on the whole image. The ring counts only the pixels {band} an"
        " outline. Low in the ring alone means that outlines wander; low on the whole image, that regions"
        f" differ.{_offset(measurement)}",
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
        overlap = f"overlap needed ({OVERLAPS[measurement.options['overlap']]})"
        limit = limit_of(measurement, metric) or 0, "limit"
        panels.append(
            Plot(
                term(metric).name,
                overlap,
                coefficient(metric),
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


def threshold(measurement: Measurement) -> Chart:
    table, panels, advice = table_of(measurement, "threshold_advice"), [], ""
    if table and table["shapes"].any():
        x = table["threshold"].tolist()
        series = [
            Series(name, x, list(map(Point, table[column].tolist())), colour=n)
            for n, (column, name) in enumerate(
                (("same_image", "same image"), ("different_images", "by chance"))
            )
        ]
        used = measurement.options["threshold"], "used"
        panels.append(
            Plot("", "overlap needed", "share of shapes with a match", series, (0, 1), (0, 1), used)
        )
        advice = "".join(
            f" They lie furthest apart at {each:g}." for each in table["threshold"][table["advised"]]
        )
    return Chart(
        "Which threshold suits these shapes?",
        f"A good one keeps the matches on the same image, and drops those between unrelated images.{advice}",
        panels,
    )


def distances(measurement: Measurement) -> Chart:
    panels, total = [], 0
    for metric in ("mean_distance", "hausdorff_95", "surface_dice"):
        rows = Table.concat([figures(measurement, metric + suffix) for suffix in ("", "_standard")])
        if not rows:
            continue
        unit, total = rows["unit"][0], len(rows)
        worst = lowest(
            rows.assign(closeness=-rows["value"] if unit else rows["value"]), MOST_ROWS, "closeness"
        )
        dots = [
            Row(
                whose("kappa_within" if row["metric"] == metric else "standard", row["raters"]),
                [Point.of(row)],
            )
            for row in worst
        ]
        panels.append(
            Dots(
                term(metric).name + f" ({unit})" * bool(unit),
                unit or "share",
                dots,
                span=(0,) if unit else (0, 1),
            )
        )
    return Chart(
        "How far apart outlines lie",
        "The mean distance between two outlines; the distance that 95% of them are within (Hausdorff); and"
        " the share that lies within the tolerance (surface Dice).",
        panels,
        only(MOST_ROWS, total, "comparison", which="the furthest apart"),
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
        [Dots("", "share of objects", rows)] if rows else [],
        only(len(rows), len(table.where(raters=())), "count", which="the smallest") if table else "",
    )


def _offset(measurement: Measurement) -> str:
    offsets = figures(measurement, "outline_offset", raters=2)["value"].astype(float)
    known = offsets[np.isfinite(offsets)]
    if not len(known):
        return ""
    span = " to ".join(dict.fromkeys(number(each, 1) for each in (known.min(), known.max())))
    return f" Here two raters’ outlines lie about {span} pixels apart."
