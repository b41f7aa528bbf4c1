"""All the findings of a measurement, most pressing first."""

from labelgauge.findings.finding import Finding
from labelgauge.findings.over_time import time_findings
from labelgauge.result.measurement import Measurement


def gather_findings(measurement: Measurement) -> tuple[Finding, ...]:
    return tuple(sorted(time_findings(measurement), key=lambda finding: -finding.weight))
