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
    """Each rater's worst lasting fall, and agreement that sinks between breaks. An alarm alone is no finding."""
    tables = measurement.tables
    if "drift_shifts" in tables:
        falls = (_drift(row) for row in tables["drift_shifts"] if row["size"] <= -LEAST_FALL)
        yield from {
            name: finding for name, finding in sorted(falls, key=lambda each: each[1].weight)
        }.values()
    if "fatigue" in tables:
        for row in tables["fatigue"].where(measure="agreement"):
            if row["p_holm"] is not None and row["p_holm"] < FATIGUE_LEVEL:
                fall = -row["slope_per_hour"] * row["longest_minutes"] / 60
                if fall >= LEAST_FALL:
                    yield _fatigue(row, fall)


def _drift(row: dict[str, Any]) -> tuple[str, Finding]:
    rater, timed = row["rater"], row["order"] == "time"
    span = f"from {row['from_image']} " + ("on" if row["ongoing"] else f"to {row['to_image']}")
    if timed:
        sentence = (
            f"The agreement of {rater} fell {span}, starting {row['from_time'][:16].replace('T', ' ')} UTC."
        )
        advice = f"Look at those images with {rater}, and ask what changed then."
    else:
        sentence = f"The agreement of {rater} is lower {span}, in order of name."
        advice = (
            "Look at those images. With --timing, a change in the work can be told from one in the images."
        )
    if not row["allows_for_hard_images"]:
        advice += " They may only be harder: it takes another rater to tell."
    return rater, Finding(
        "drift",
        sentence,
        f"{row['score']}: {row['size']:+.2f} ({row['low']:+.2f} to {row['high']:+.2f}) "
        f"on {counted(row['images'], 'image')}, against those before",
        advice,
        min(-row["size"] * row["share_of_images"], 1) * (1 if timed else 0.5),
        raters=tuple(row["raters"]) if timed and row["allows_for_hard_images"] else (),
    )


def _fatigue(row: dict[str, Any], fall: float) -> Finding:
    return Finding(
        "fatigue",
        f"{row['rater']}'s agreement falls by {fall:.2f} over {row['longest_minutes']:.0f} minutes without a break.",
        f"{row['score']}: {row['slope_per_hour']:+.2f} an hour ({row['low']:+.2f} to {row['high']:+.2f}) "
        f"on {counted(row['images'], 'image')}",
        "Try shorter work periods, and review what was done late in the long ones.",
        min(fall / 2, 1),
        raters=(row["rater"],) if row["allows_for_hard_images"] else (),
    )
