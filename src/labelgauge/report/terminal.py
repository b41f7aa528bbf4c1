"""The one screen of `labelgauge check`."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from labelgauge.findings.finding import Finding
from labelgauge.findings.verdict import Verdict
from labelgauge.report.console import harmless
from labelgauge.result.measurement import Measurement


def screen(measurement: Measurement, verdict: Verdict, findings: Sequence[Finding]) -> RenderableType:
    lines = [
        verdict,
        *(f"{a.status} {a.question} {a.worst['value']}" for a in verdict.answers),
        *measurement.warnings,
    ]
    return Group(*(Text(harmless(line)) for line in lines))
