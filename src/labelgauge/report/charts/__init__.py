"""Every chart, defined once. A chart that a study gives no grounds for has no panels."""

from collections.abc import Callable

from labelgauge.report.charts import classes, outlines, raters, slices, time
from labelgauge.report.charts.model import Chart
from labelgauge.result.measurement import Measurement

CHARTS: dict[str, Callable[[Measurement], Chart]] = {
    "verdict": raters.verdict,
    "raters": raters.scores,
    "matrix": raters.matrix,
    "granularity": raters.granularity,
    "whole-vs-ring": outlines.whole_and_ring,
    "ring-sensitivity": slices.ring_sensitivity,
    "distances": outlines.distances,
    "classes": classes.classes,
    "confusion": classes.confusion,
    "unit-sizes": outlines.unit_sizes,
    "sweep": outlines.sweep,
    "threshold": outlines.threshold,
    "slices": slices.slices,
    "drift": time.drift,
    "fatigue": time.fatigue,
}


def charts_of(measurement: Measurement) -> dict[str, Chart]:
    """Those that have anything to show."""
    return {name: chart for name, make in CHARTS.items() if (chart := make(measurement)).panels}
