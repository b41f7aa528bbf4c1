"""Findings about drift and fatigue."""

from collections.abc import Iterator
from typing import Any

from labelgauge.errors import counted
from labelgauge.findings.finding import Finding
from labelgauge.result.measurement import Measurement

LEAST_FALL = 0.02
"""A smaller loss of agreement is not worth a lead's time, however sure it is."""
FATIGUE_LEVEL = 0.01


def time_findings(measurement: Measurement) -> Iterator[Finding]:
    """Agreement that sinks between breaks, or else a rater's worst lasting fall. One alarm is no finding."""
    shifts = [row for row in measurement.tables.get("drift_shifts", ()) if row["size"] <= -LEAST_FALL]
    shifts.sort(key=_loss)
    worst = {row["rater"]: row for row in shifts}
    for row in measurement.tables.get("fatigue", ()):
        if _tires(row):
            yield _fatigue(row)
            # The end of a tiring period looks like a step.
            if row["rater"] in worst and _loss(worst[row["rater"]]) < _fall(row) / 2:
                del worst[row["rater"]]
    yield from map(_drift, worst.values())


def _loss(shift: dict[str, Any]) -> float:
    return float(-shift["size"] * shift["share_of_images"])


def _fall(slope: dict[str, Any]) -> float:
    """Over the longest work period."""
    return float(-slope["slope_per_hour"] * slope["longest_minutes"] / 60)


def _tires(row: dict[str, Any]) -> bool:
    own = row["measure"] == "agreement" and row["recurs"] and not row["due_to_peers"]
    return bool(own and row["p_holm"] < FATIGUE_LEVEL and _fall(row) >= LEAST_FALL)


def _drift(row: dict[str, Any]) -> Finding:
    rater, timed = row["rater"], row["order"] == "time"
    span = f"from {row['from_image']} " + ("on" if row["ongoing"] else f"to {row['to_image']}")
    if timed:
        start = row["from_time"][:16].replace("T", " ")
        sentence = f"The agreement of {rater} fell {span}, starting {start} UTC."
        advice = f"Look at those images with {rater}, and ask what changed then."
    else:
        sentence = f"The agreement of {rater} is lower {span}, in order of name."
        advice = "Look at those images. Without --timing, it is not known in which order they were done."
    if not row["hard_images_ruled_out"]:
        advice += " They may only be harder: no other rater's work shows whether they are."
    return Finding(
        "drift",
        sentence,
        f"{row['score']}: {row['size']:+.2f} ({row['low']:+.2f} to {row['high']:+.2f}) "
        f"on {counted(row['images'], 'image')}, against those before",
        advice,
        min(_loss(row), 1) * (1 if timed else 0.5),
        raters=tuple(row["raters"]) if timed and row["hard_images_ruled_out"] else (),
    )


def _fatigue(row: dict[str, Any]) -> Finding:
    return Finding(
        "fatigue",
        f"The agreement of {row['rater']} falls by {_fall(row):.2f} "
        f"over {row['longest_minutes']:.0f} minutes without a break.",
        f"{row['score']}: {row['slope_per_hour']:+.2f} an hour ({row['low']:+.2f} to {row['high']:+.2f}) "
        f"on {counted(row['images'], 'image')}",
        "Try shorter work periods, and review what was done late in the long ones.",
        min(_fall(row) / 2, 1),
        raters=(row["rater"],) if row["against_peers"] else (),
    )
