"""Findings about drift and fatigue."""

from collections.abc import Iterator

from labelgauge.findings.finding import Finding
from labelgauge.result.measurement import Measurement


def time_findings(measurement: Measurement) -> Iterator[Finding]:
    yield from ()
