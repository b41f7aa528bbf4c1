"""The analyses of whole-image labels and of outline distances, and advice on the threshold."""

from labelgauge.api.batches import object_cost, pixel_cost
from labelgauge.api.run import Analysis, Run
from labelgauge.result.counts import Counts, Summary
from labelgauge.result.measurement import Measurement

RATINGS = Analysis(
    "ratings", lambda run: False, lambda run: lambda study: {}, object_cost, lambda counts, run: Summary()
)
DISTANCES = Analysis(
    "distances", lambda run: False, lambda run: lambda study: {}, pixel_cost, lambda counts, run: Summary()
)


def advise_threshold(run: Run, counts: dict[str, Counts], measurement: Measurement) -> Summary:
    return Summary()
