"""All the findings of a measurement, most pressing first."""

from labelgauge.findings.about_classes import class_findings
from labelgauge.findings.about_raters import rater_findings
from labelgauge.findings.about_team import team_findings, unexplained
from labelgauge.findings.finding import Finding
from labelgauge.findings.over_time import time_findings
from labelgauge.result.measurement import Measurement


def gather_findings(measurement: Measurement) -> tuple[Finding, ...]:
    findings = list(rater_findings(measurement))
    findings += team_findings(measurement, blamed=any(finding.raters for finding in findings))
    findings += class_findings(measurement)
    findings = findings or list(unexplained(measurement))
    findings += time_findings(measurement)
    return tuple(sorted(findings, key=lambda finding: -round(finding.weight, 9)))
