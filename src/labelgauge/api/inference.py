"""Slices, tests of significance, and figures over time."""

from labelgauge.api.run import Run
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement


def infer(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    return Summary()
