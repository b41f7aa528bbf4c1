"""--fail-under: a plain limit on a metric's lowest value, for a dataset's CI."""

import math
from collections.abc import Iterable

from labelgauge.errors import InputError
from labelgauge.result.figures import TOLERANCE
from labelgauge.result.measurement import Measurement


def parse_gates(texts: Iterable[str]) -> list[tuple[str, float]]:
    gates = []
    for text in texts:
        metric, _, number = text.partition("=")
        try:
            limit = float(number.replace(",", "."))
        except ValueError:
            limit = math.nan
        if not (metric.strip() and math.isfinite(limit)):
            raise InputError(f"--fail-under cannot be {text!r}. Give METRIC=X, as in detection_f1=0.75.")
        gates.append((metric.strip(), limit))
    return gates


def missed_gates(measurement: Measurement) -> list[str]:
    """A sentence for each limit that is missed. A figure that is undefined, or absent, does not pass."""
    missed = []
    for metric, limit in parse_gates(measurement.options["fail_under"]):
        rows = list(measurement.summary.where({"class": None}, metric=metric))
        if not rows:
            missed.append(f"{metric} must reach {limit:g}, but this study has no such figure.")
            continue
        row = min(rows, key=lambda row: -math.inf if row["value"] is None else row["value"])
        whose = (
            f" ({', '.join(where)})" if (where := [*row["raters"], *filter(None, [row["region"]])]) else ""
        )
        if row["value"] is None:
            missed.append(f"{metric}{whose} must reach {limit:g}, but is undefined: {row['note']}.")
        elif row["value"] < limit - TOLERANCE:
            missed.append(f"{metric}{whose} must reach {limit:g}, but is {row['value']:.6g}.")
    return missed
