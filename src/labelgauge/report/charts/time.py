"""Charts of each rater's work over time."""

import numpy as np

from labelgauge.report.charts.model import Chart, Plot, Point, Series
from labelgauge.report.charts.rows import evenly, only, table_of
from labelgauge.report.glossary import number, short
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_RATERS = 6
MOST_POINTS = 250
_MEASURES = {
    "agreement": "agreement",
    "count_granularity": "shapes per place",
    "size_granularity": "size of shapes",
}


def drift(measurement: Measurement) -> Chart:
    title, table = "Has anyone drifted?", table_of(measurement, "drift")
    judged = table and table.take(np.isfinite(table["lower"]))
    if not table or not judged or np.ptp(judged["position"]) == 0:  # one point makes no band
        return Chart(title, "", [])
    charted = list(dict.fromkeys([*table["raters"][table["alarm"]], *judged["raters"]]))
    least, most = judged["baseline_images"].min(), judged["baseline_images"].max()
    return Chart(
        title,
        f"The line is a running average (EWMA) of each image’s {table['score'][0]}. Chance would keep it in"
        " the band. Leaving it raises one alarm, unless it is the peers who changed. The baseline that sets"
        f" the band is the first {least} images"
        + f", and grows behind the line to as many as {most}" * bool(most > least)
        + ".",
        [_control_chart(table.where(raters=raters)) for raters in charted[:MOST_RATERS]],
        only(MOST_RATERS, len(charted), "chart", which="first those with alarms"),
    )


def _control_chart(points: Table) -> Plot:
    some, alarms = evenly(points, MOST_POINTS), evenly(points.take(points["alarm"]), MOST_POINTS)
    x = some["position"].tolist()
    series = [
        Series("usual range", x, [Point(None, row["lower"], row["upper"]) for row in some], "band", 6),
        Series("running average", x, [Point(row["ewma"]) for row in some]),
    ]
    if alarms:
        marks, names = [Point(row["ewma"]) for row in alarms], list(map(short, alarms["image"]))
        series.append(Series("alarm", alarms["position"].tolist(), marks, "dots", 1, names))
    order = "labelling" if points["order"][0] == "time" else "name"
    return Plot(
        " and ".join(map(short, points["raters"][0])),
        f"image, in order of {order}",
        "score",
        series,
        x_span=(0,),
    )


def fatigue(measurement: Measurement) -> Chart:
    """Agreement is always drawn, and a granularity where it is shown to change."""
    slopes, points = table_of(measurement, "fatigue"), table_of(measurement, "fatigue_points")
    rows = [
        row
        for row in slopes or ()
        if row["slope_per_hour"] is not None
        and (row["measure"] == "agreement" or (row["p_holm"] or 1) < 0.05)
    ]
    clearest = sorted(rows, key=lambda row: 1 if row["p"] is None else row["p"])[:MOST_RATERS]
    panels = []
    for row in [row for row in rows if row in clearest] if points else ():
        assert points is not None
        own = evenly(points.where(rater=row["rater"], measure=row["measure"]), MOST_POINTS)
        x, slope = own["minutes_into_period"], row["slope_per_hour"]
        ends = [float(x.min()), float(x.max())]
        trend = [Point(float(own["value"].mean() + slope * (end - x.mean()) / 60)) for end in ends]
        values, names = [Point(each) for each in own["value"].tolist()], list(map(short, own["image"]))
        margin = "" if row["low"] is None else f" ({number(row['low'])} to {number(row['high'])})"
        series = [
            Series("image", x.tolist(), values, "dots", 0, names),
            Series(f"{number(slope)} an hour{margin}", ends, trend, "line", 1),
        ]
        panels.append(Plot(short(row["rater"]), "minutes since a break", _MEASURES[row["measure"]], series))
    return Chart(
        "Does the work change as they tire?",
        "Each image by how long its rater had worked without a break. The line is the trend within a work"
        " period, and shows no change if its 95% interval includes 0."
        " Where there are peers, agreement is the rater’s less theirs on the same image.",
        panels,
        only(MOST_RATERS, len(rows), "trend", which="the clearest"),
    )
