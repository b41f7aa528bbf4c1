"""Where the disagreements are, and whose work they come from."""

from labelgauge.api.run import Run
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement


def diagnose(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    return Summary()
